// The constants that can change a verdict or a culprit, each with its reason. The limits are in
// rules/default.yml. Beside their code stand the caps on work and on a report's length, and the tolerances
// of the searches for moved cost and for change points.
#pragma once

#include <array>
#include <cstddef>
#include <string_view>
#include <utility>

namespace profgate::constants {

// ---- Noise. A spread is a standard deviation, as a fraction.

/// Variance over mean of a function's samples: measured at 0.9 to 1.2, where pure chance gives 1.
inline constexpr double sample_dispersion = 1.1;
/// Of time and memory from run to run on a quiet machine, where CPU time measures 1% to 2%.
inline constexpr double run_spread = 0.02;
/// The runs' worth of evidence that the two figures above count for, so two runs that agree by luck prove
/// little.
inline constexpr double prior_runs = 6;
/// Relinking alone moved hot functions' time by up to 8%, which no number of runs removes. A benchmark
/// is often one hot function, so the same goes for its whole time.
inline constexpr double layout_spread = 0.05;
/// Threads that race in gprof's mcount lost 30% to 55% of their calls. It also stands for the doubt in the
/// calls of an inlined function, of which unrolling hides a half or more.
inline constexpr double lost_calls_spread = 0.25;
/// Of the pairs' ratios, the highest and lowest fifth are set aside: the usual choice for Yuen's test.
inline constexpr std::size_t trimmed_one_in = 5;
/// A few pairs can agree by luck, more closely than two builds of one source ever do.
inline constexpr double least_pair_spread = 0.002;
/// Fewer pairs say nothing about their own noise.
inline constexpr std::size_t least_pairs = 3;
/// Seconds by which the start of a process differs between two recordings, and between interleaved builds.
inline constexpr double start_jitter_apart = 0.003;
inline constexpr double start_jitter_in_pairs = 0.0003;
/// Bytes by which the pages mapped from files differ between builds.
inline constexpr double mapping_jitter = 256 << 10;
/// A function with fewer samples than this is known only to within a third.
inline constexpr double least_telling_samples = 10;

// ---- The machine's speed, for time that was not interleaved.

/// Of one machine's speed from recording to recording, and of the speed of CI runners among themselves.
inline constexpr double same_machine_spread = 0.03;
inline constexpr double other_machine_spread = 0.25;
/// The chance that the sides ran on unlike machines, if their CPUs have the same name, or no known one.
inline constexpr double other_machine_chance_same_model = 0.05;
inline constexpr double other_machine_chance_unknown = 0.1;
/// On a busy machine, equal work took up to 78% more CPU time in one recording than in the next.
inline constexpr double slowest_busy_machine = 1.8;
/// Runs within a tenth of each other had no such neighbours. What is left is the clock, turbo against base.
inline constexpr double steady_runs_range = 1.1;
inline constexpr double slowest_quiet_machine = 1.35;
/// The rest of a suite shows how much slower the machine was: no more than three benchmarks in four. Fewer
/// than five leave no quarter to set aside.
inline constexpr double suite_witness_quantile = 0.75;
inline constexpr std::size_t least_suite_witnesses = 5;
/// A neighbour's burst can cover every run of one benchmark. It then shows in the range of the runs of
/// others, where it began or ended: all but the widest twentieth, which may be noisy by nature.
inline constexpr double burst_witness_quantile = 0.95;
/// A function that changed with a p-value below this is no witness to the machine's speed.
inline constexpr double witness_p = 0.005;
/// Nor is one below this share of the program, whose time is mostly layout.
inline constexpr double least_witness_share = 0.005;

// ---- Verdicts.

/// "Looks worse" needs a tenth of the evidence that a failure does, and at least that of a 95% interval.
inline constexpr double suspicion_factor = 10;
inline constexpr double weakest_suspicion_p = 0.025;
/// Noisy time passes once it rules out this much growth: what five runs of a second each can usually show.
inline constexpr double growth_to_rule_out = 0.10;
/// Two builds of one source differ in time by about this much, so a smaller fall proves no speed-up.
inline constexpr double least_speed_up = run_spread;
/// Where exact calls already break a limit, samples need only favour growth by four to one.
inline constexpr double calls_agree_p = 0.2;
/// A candidate with under half the work that prints something else has more likely stopped than sped up.
inline constexpr double least_work_if_output_differs = 0.5;
/// Without its output to go by, only a fall to a tenth is too good to believe.
inline constexpr double least_work_if_output_unknown = 0.1;
/// Sides that share less of their functions and cost are more likely two programs than a rewrite.
inline constexpr double least_shared = 0.25;
/// How far an exact baseline may be from a waiver's: the default limit on what another change may add.
inline constexpr double waiver_baseline_range = 0.02;
/// The same for a noisy one, which may have been measured on a machine half as fast.
inline constexpr double noisy_waiver_baseline_range = 0.5;
/// New branches that cost more of the program than this are taken as real: no optimiser merges so much away.
inline constexpr double most_merged_share = 0.10;

// ---- Reading.

/// Two processes did different jobs if more of one's cost than this is in functions that the other hardly
/// runs.
inline constexpr double most_foreign_share = 0.5;
/// Chance does not take a function with this many samples down to a tenth of them.
inline constexpr double least_job_samples = 20;
/// An event with this many samples shows a rise of a third, so it is judged however many another one has.
inline constexpr double enough_event_samples = 100;

// ---- `run`.

/// The tail beyond one standard error. `run` measures on while a figure within it would change the verdict.
inline constexpr double plausible_tail = 0.16;
/// Time that seems to have grown this many times more than what failed is worth proving, for the headline.
inline constexpr double far_worse = 2;
/// A neighbour can slow one function in a run or two, so blame by perf waits for more.
inline constexpr std::size_t least_sampled_pairs = 4;
/// Noise that is half of layout's adds only 12% to the two together, so more runs of a benchmark are wasted.
inline constexpr double settled_spread = layout_spread / 2;

// ---- Benchmarks.

/// How long one timed run of a benchmark should be. The timer costs 0.02% of that, and a suite of hundreds
/// takes seconds.
inline constexpr double timed_part_seconds = 0.005;
/// In seconds: what cold caches and a few page faults add to one run. It matters where the user fixed a few
/// short iterations.
inline constexpr double timed_part_jitter = 20e-6;
/// Counted iterations are the first of 4096, 512, 64, 8 and 1 that stays within the instructions below. Many
/// catch a cost that comes now and then. Wide steps give two separate recordings the same number.
inline constexpr unsigned most_counted_iterations = 4096;
inline constexpr unsigned counted_iterations_step = 8;
inline constexpr double most_counted_instructions = 20e6;
/// Manual time that is further than this from the time of the whole loop is the time of something else.
inline constexpr double manual_time_slack = 0.25;
/// A program that keeps less than this share of its CPU time when its clocks run fast loops for a set time.
/// A busy machine's runs of equal work differed by a factor of at most 1.8.
inline constexpr double timed_loop_share = 0.5;
/// By chance, four runs are all shorter than five others once in 126 times, and far shorter much more seldom.
inline constexpr std::size_t timed_loop_rounds = 4;
/// In a shorter run, starting up can make that much difference.
inline constexpr double least_timed_loop_seconds = 0.02;

// ---- Blame.

/// A change below this share of the program cannot matter to any limit, even in a thousand functions.
inline constexpr double least_followed_share = 1e-5;
/// A link that could carry less than this share of the program would only chain unrelated functions.
inline constexpr double least_moved_share = 0.002;
/// Calls that changed by less move a function's time by less than its layout does.
inline constexpr double least_call_change = layout_spread;
/// A cause is named for a failing total if it holds a third of the growth: then at most two others rival it.
inline constexpr double least_culprit_part = 1.0 / 3;
/// A part this many times smaller than another neither changes a finding's figures nor belongs in its words.
inline constexpr double negligible_ratio = 10;
/// The most seconds that one event of each kind is taken to cost, so that a few more of them are not blamed
/// for a large rise in time: a system call that touches a file, an allocation that faults a page in, a locked
/// instruction on a contended line, and a 64-bit division.
inline constexpr std::array<std::pair<std::string_view, double>, 4> dearest_events{
    {{"system_calls", 2e-5}, {"allocations", 1e-6}, {"atomic_operations", 2e-7}, {"divisions", 4e-8}}};
/// Counts within this factor may be one loop and the calls in it, made on only some of its rounds.
inline constexpr double similar_counts = 3;
/// How often one block is believed to call the same function.
inline constexpr double most_call_sites = 8;

// ---- Trends.

/// Exact counts move a little with almost every commit. A twentieth of the default warning is no step yet.
inline constexpr double least_step_share = 0.0005;
/// Counts of one commit that differ by more, a tenth of the default warning, do not repeat.
inline constexpr double repeat_tolerance = 0.001;
/// A noisy level is the median of a week of nights. It needs three, since the detector takes two for a spike.
inline constexpr std::size_t level_runs = 7;
inline constexpr std::size_t least_level_runs = 3;
/// The runs a side that a noisy step is judged by: under half the noise of one, and few other commits.
inline constexpr std::size_t compared_runs = 5;
/// The median of seven has 0.47 of one value's error, a difference of two 0.65; correlated nights double
/// that.
inline constexpr double level_difference_error = 1.3;
/// Creep that climbs by less in the recent runs, a tenth of its default limit, has stopped.
inline constexpr double least_climb = 0.005;
/// A waiver for a noisy level leaves room for the next week's median: more than `run_spread`.
inline constexpr double noisy_waiver_margin = 0.03;

}  // namespace profgate::constants

#include "cli/options.hpp"

#include <boost/program_options.hpp>
#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <sstream>
#include <utility>

#include "cli/console.hpp"
#include "profgate/util/error.hpp"
#include "profgate/util/text.hpp"

namespace profgate::cli {

namespace po = boost::program_options;

namespace {

/// Set while help_page_of() runs a command.
std::optional<HelpPage>& awaited_help_page() {
  static std::optional<HelpPage> page;
  return page;
}

}  // namespace

HelpPage help_page_of(const Command& command, Arguments words) {
  awaited_help_page().emplace();
  words.emplace_back("--help");
  command.run(words);
  return std::exchange(awaited_help_page(), std::nullopt).value_or(HelpPage{});
}

struct Options::State {
  std::string usage;
  std::string description;
  po::options_description known{"Options", 100};
  std::vector<std::string>* command_line = nullptr;
  std::vector<std::string> operands{};

  [[nodiscard]] std::string see_help() const {
    return fmt::format("see 'profgate {} --help'", split(usage, ' ').front());
  }

  [[nodiscard]] std::string help() const {
    std::ostringstream text;
    std::string_view lead = "Usage:";
    for (const auto form : split(usage, '\n')) {
      text << std::exchange(lead, "      ") << " profgate " << form << '\n';
    }
    text << '\n' << description << "\n\n" << known;
    return text.str();
  }

  [[nodiscard]] HelpPage page() const {
    HelpPage all{usage, description};
    for (const auto& option : known.options()) {
      const std::string letter = option->canonical_display_name(po::command_line_style::allow_dash_for_short);
      all.options.push_back({"--" + option->long_name(), letter.starts_with('-') ? letter : "",
                             option->format_parameter(), option->description()});
    }
    return all;
  }

  [[nodiscard]] Error unknown_option(const std::string& given) const {
    std::vector<std::string_view> names;
    for (const auto& option : known.options()) {
      names.emplace_back(option->long_name());
    }
    const auto word = std::string_view(given).substr(std::min(given.size(), given.find_first_not_of('-')));
    const auto nearest = nearest_spelling(split(word, '=').front(), names);
    return Error("unknown option " + excerpt(given),
                 nearest ? fmt::format("did you mean '--{}'?", *nearest) : see_help());
  }
};

Options::Options(std::string usage, std::string description)
    : state_(new State{.usage = std::move(usage), .description = std::move(description)}) {}

Options::~Options() = default;

Options& Options::flag(const char* name, const char* help, bool& target) {
  state_->known.add_options()(name, po::bool_switch(&target), help);
  return *this;
}

Options& Options::value(const char* name, const char* placeholder, const char* help, std::string& target) {
  state_->known.add_options()(name, po::value(&target)->value_name(placeholder), help);
  return *this;
}

Options& Options::number(const char* name, const char* placeholder, const char* help, std::size_t& target) {
  const auto store = [name, &target](const std::string& text) {
    const auto whole = parse_u64(text);
    if (!whole) {
      throw Error(fmt::format("--{} needs a whole number, not {}", split(name, ',').front(), excerpt(text)));
    }
    target = *whole;
  };
  return parsed(name, placeholder, help, store);
}

Options& Options::parsed(const char* name, const char* placeholder, const char* help,
                         const std::function<void(const std::string&)>& store) {
  state_->known.add_options()(name, po::value<std::string>()->value_name(placeholder)->notifier(store), help);
  return *this;
}

Options& Options::list(const char* name, const char* placeholder, const char* help,
                       std::vector<std::string>& target) {
  state_->known.add_options()(name, po::value(&target)->value_name(placeholder), help);
  return *this;
}

Options& Options::command_line(std::vector<std::string>& target) {
  state_->command_line = &target;
  return *this;
}

bool Options::parse(const Arguments& arguments) {
  Arguments own = arguments;
  if (const auto dashes = std::ranges::find(own, "--");
      state_->command_line != nullptr && dashes != own.end()) {
    state_->command_line->assign(dashes + 1, own.end());
    own.erase(dashes, own.end());
  }
  state_->known.add_options()("help,h", "show this help");
  try {
    const auto style = po::command_line_style::unix_style ^ po::command_line_style::allow_guessing;
    const auto words = po::command_line_parser(own).options(state_->known).style(style).run();
    po::variables_map values;
    po::store(words, values);
    if (values.contains("help")) {
      if (awaited_help_page()) {
        awaited_help_page() = state_->page();
      } else {
        print(state_->help());
      }
      return false;
    }
    po::notify(values);
    state_->operands = po::collect_unrecognized(words.options, po::include_positional);
  } catch (const po::unknown_option& error) {
    throw state_->unknown_option(error.get_option_name());
  } catch (const po::error& error) {
    throw Error(error.what(), state_->see_help());
  }
  return true;
}

const std::vector<std::string>& Options::operands(std::size_t least, std::size_t most) const {
  const auto& given = state_->operands;
  if (given.size() < least || given.size() > most) {
    throw Error(given.size() < least ? "too few arguments" : "unexpected argument " + excerpt(given[most]),
                fmt::format("usage: profgate {}", split(state_->usage, '\n').front()));
  }
  return given;
}

}  // namespace profgate::cli

"""Writes random x86-64 programs that do what compilers seldom do. Each prints its registers when it ends.

Flags and every register stay live across jumps, calls and returns. r15 holds a random number, and r14 the
number of backward jumps and calls that are left. A function calls only later ones. With an argument, the
program runs 2000 times over; with two, a timer interrupts it all the while.
"""

import random

REGISTERS = ["rax", "rcx", "rdx", "rbx", "rbp", "rsi", "rdi", "r8", "r9", "r10", "r11", "r12"]
CONDITIONS = ["o", "no", "b", "ae", "e", "ne", "be", "a", "s", "ns", "p", "np", "l", "ge", "le", "g"]
FUNCTIONS = 8
SHUFFLE = "imul r15, r15, 1103515245; ror r15, 17; add r15, 12345"

START = """
.intel_syntax noprefix; .globl _start; .type _start, @function
_start:; mov r13, [rsp]; cmp r13, 3; jb 1f
lea rax, [rip + handler]; mov [rip + action], rax; lea rax, [rip + restorer]; mov [rip + action + 16], rax
mov eax, 13; mov edi, 14; lea rsi, [rip + action]; xor edx, edx; mov r10d, 8; syscall
mov eax, 38; xor edi, edi; lea rsi, [rip + timer]; syscall
1:; mov eax, 6; mov ecx, 2000; cmp r13, 1; cmova eax, ecx; mov [rip + rounds], rax
{clear}; mov r15d, 1
2:; mov r14d, 60; {shuffle}; mov [rip + landing_stack], rsp; call f0
.Llanding:; dec qword ptr [rip + rounds]; jnz 2b
{pushes}; push [rip + cell]
mov eax, 1; mov edi, 1; mov rsi, rsp; mov edx, {size}; syscall
mov eax, 60; xor edi, edi; syscall
.type handler, @function; handler:; xor eax, eax; xor ecx, ecx; xor r11d, r11d; ret
.type restorer, @function; restorer:; mov eax, 15; syscall
.data; action:; .quad 0, 0x14000000, 0, 0; timer:; .quad 0, 500, 0, 20
rounds:; .quad 0; landing_stack:; .quad 0; cell:; .quad 3, 5; buffer:; .zero 16; .text
"""


class Writer:
    def __init__(self, seed):
        self.chance = random.Random(seed)

    def work(self):
        a, b = self.chance.choices(REGISTERS, k=2)
        condition, number = self.chance.choice(CONDITIONS), self.chance.randrange(1, 999)
        return self.chance.choice(
            [
                f"add {a}, {b}",
                f"adc {a}, {number}",
                f"sbb {a}, r15",
                f"cmp {a}, {b}",
                f"inc {a}",
                f"lea {a}, [{a} + {b} * 2 + {number}]",
                f"cmov{condition} {a}, r15",
                f"adc [rip + cell], {a}",
                f"xchg [rip + cell + 8], {a}",
                f"mov {a}, [rip + cell]",
                f"add qword ptr [rip + cell], {number}",
                f"movq xmm0, {a}; pinsrq xmm0, [rip + cell], 1; pextrq {b}, xmm0, 1",
                f"mov [rsp - 128], {a}; jmp 1f; 1:; mov {b}, [rsp - 128]",
                "and ecx, 15; lea rdi, [rip + buffer]; rep stosb; mov edi, 0; cmp rax, rbx",
                "mov ecx, 3; 1:; adc rax, rcx; loop 1b",
                "mov eax, 24; syscall; mov ecx, 0; mov r11d, 0" if number < 100 else "nop",
                SHUFFLE,
            ]
        )

    def ending(self, function, block, blocks):
        chance, condition = self.chance, self.chance.choice(CONDITIONS)

        def later():
            return f".L{function}_{chance.randint(block + 1, min(block + 4, blocks))}"

        earlier, table = f".L{function}_{chance.randint(0, block)}", f".Ltable{function}_{block}"
        fuel = "dec r14; js 3f"
        endings = [
            "",
            f"j{condition} {later()}",
            f"{SHUFFLE}; j{condition} {later()}",
            f"jrcxz 1f; j{condition} {later()}; 1:",
            f"{fuel}; {SHUFFLE}; j{condition} {earlier}; 3:",
            f"lea r13, [rip + {later()}]; js 1f; push r13; ret; 1:",
            "jp 1f + 1; 1:; mov eax, 0x90909090",
            f"{SHUFFLE}; mov eax, r15d; and eax, 3; lea r13, [rip + {table}];"
            "movsxd rax, dword ptr [r13 + rax * 4]; add r13, rax; mov eax, 0; cmp r15, rbx; jmp r13;"
            f".section .rodata; {table}:;"
            + "".join(f".long {later()} - {table};" for _ in range(4))
            + ".text",
        ]
        if function + 1 < FUNCTIONS:
            one, other = (
                f"f{chance.randint(function + 1, min(function + 3, FUNCTIONS - 1))}" for _ in range(2)
            )
            choose = f"lea r13, [rip + {one}]; j{condition} 1f; lea r13, [rip + {other}]; 1:"
            calls = [f"call {one}", f"cmp rax, r15; call {other}", f"{choose}; call r13"]
            endings += [f"{fuel}; {call}; 3:" for call in calls * 2]
            leaves = [f"j{condition} {one}", f"jmp {one}", f"{choose}; jmp r13"]
            endings.append(f"{SHUFFLE}; js 3f; jp 3f; {chance.choice(leaves)}; 3:")
        if function > 2:
            escape = "lea r13, [rip + .Llanding]; mov rsp, [rip + landing_stack]; jmp r13"
            endings.append(f"cmp r14, -{chance.randrange(9)}; jne 3f; {escape}; 3:")
        return chance.choice(endings)

    def function(self, function):
        blocks = self.chance.randint(4, 20)
        parts = [f".type f{function}, @function; f{function}:; nop"]
        for block in range(blocks):
            parts += [f".L{function}_{block}:", *(self.work() for _ in range(self.chance.randrange(4)))]
            parts.append(self.ending(function, block, blocks))
        return [*parts, f".L{function}_{blocks}:; ret; .size f{function}, . - f{function}"]


def random_program(seed):
    """Its source, with one instruction on each line."""
    start = START.format(
        clear="; ".join(f"xor {register}, {register}" for register in REGISTERS),
        pushes="; ".join(f"push {register}" for register in REGISTERS),
        size=8 * len(REGISTERS) + 8,
        shuffle=SHUFFLE,
    )
    writer = Writer(seed)
    parts = [start, *(part for function in range(FUNCTIONS) for part in writer.function(function))]
    return ";".join(parts).replace(";", "\n") + "\n"

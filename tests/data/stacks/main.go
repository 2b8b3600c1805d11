// Writes a CPU profile and a heap profile of itself.
package main

import (
	"os"
	"runtime"
	"runtime/pprof"
)

var kept [][]byte
var sink int

func mix(x int) int { return x*31 + x/7 }

//go:noinline
func spin(rounds int) {
	for i := 0; i < rounds; i++ {
		sink = mix(sink + i)
	}
}

//go:noinline
func descend(depth int) {
	if depth > 0 {
		descend(depth - 1)
	}
	spin(30000000)
}

//go:noinline
func hoard() { kept = append(kept, make([]byte, 1<<16)) }

func main() {
	cpu, _ := os.Create("cpu.pb.gz")
	pprof.StartCPUProfile(cpu)
	descend(3)
	pprof.StopCPUProfile()
	for i := 0; i < 500; i++ {
		hoard()
	}
	runtime.GC()
	heap, _ := os.Create("heap.pb.gz")
	pprof.WriteHeapProfile(heap)
}

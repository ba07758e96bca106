package main

import "runtime/debug"

// paceCollector suits the garbage collector to a heap that is nearly all data. By default it would
// let a large one double, and collect a small one every few rounds.
// The ballast, which the caller keeps alive, is never touched and so takes no memory.
func paceCollector() (ballast []byte) {
	debug.SetGCPercent(12)
	return make([]byte, 160<<20)
}

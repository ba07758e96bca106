//go:build linux

// Command delayline makes two network devices, near and far, and joins them by a link with a given
// delay and rate. It does netem's job on kernels that lack it. Run it in a network namespace.
package main

import (
	"flag"
	"fmt"
	"log"
	"time"

	"golang.org/x/sys/unix"
)

func main() {
	delay := flag.Duration("delay", 0, "the delay in each direction")
	gbits := flag.Float64("gbits", 1, "the rate in each direction")
	flag.Parse()
	near, far := device("near"), device("far")
	fmt.Println("ready")
	go carry(near, far, *delay, *gbits)
	carry(far, near, *delay, *gbits)
}

func device(name string) int {
	fd, err := unix.Open("/dev/net/tun", unix.O_RDWR, 0)
	check(err)
	request, err := unix.NewIfreq(name)
	check(err)
	request.SetUint16(unix.IFF_TUN | unix.IFF_NO_PI)
	check(unix.IoctlIfreq(fd, unix.TUNSETIFF, request))
	return fd
}

func carry(from, to int, delay time.Duration, gbits float64) {
	type packet struct {
		data []byte
		due  time.Time
	}
	const queued = 2048
	line, spare := make(chan packet, queued), make(chan []byte, queued+2)
	go func() {
		for p := range line {
			// Go's own timers are too coarse.
			for wait := time.Until(p.due); wait > 0; wait = time.Until(p.due) {
				pause := unix.NsecToTimespec(int64(wait))
				_ = unix.Nanosleep(&pause, nil)
			}
			// A device that is down loses packets, as a wire would.
			_, _ = unix.Write(to, p.data)
			spare <- p.data[:cap(p.data)]
		}
	}()
	var free time.Time
	for {
		if len(spare) == 0 {
			spare <- make([]byte, 1<<16)
		}
		data := <-spare
		n, err := unix.Read(from, data)
		check(err)
		if now := time.Now(); free.Before(now) {
			free = now
		}
		free = free.Add(time.Duration(float64(8*n) / gbits))
		line <- packet{data[:n], free.Add(delay)}
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

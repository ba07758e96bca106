package main

import (
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"go.uber.org/zap"
	"golang.org/x/term"

	"example.com/sounder/pkg/train"
)

const barSteps = 1000

// progress shows training as a bar on a terminal, and as a log line at intervals otherwise.
type progress struct {
	mu       sync.Mutex
	log      *zap.Logger
	bar      *progressbar.ProgressBar
	interval time.Duration
	next     time.Time
	warned   bool
}

func newProgress(cmd *cobra.Command, log *zap.Logger) *progress {
	p := &progress{log: log, interval: 2 * time.Second}
	if !wantsJSON(cmd) && term.IsTerminal(int(os.Stderr.Fd())) {
		p.interval = 50 * time.Millisecond
		p.bar = progressbar.NewOptions(barSteps, progressbar.OptionSetWriter(cmd.ErrOrStderr()),
			progressbar.OptionSetWidth(24), progressbar.OptionClearOnFinish())
	}
	return p
}

func (p *progress) show(at train.Progress) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if at.Stalled && !p.warned && at.Done < 1 && at.Elapsed > time.Second {
		p.warned = true
		p.clear()
		p.log.Warn("training is not improving", zap.String("fit", at.Job.Name), zap.Int("round", at.Rounds), zap.Int("best_round", at.BestRound))
	}
	if time.Now().Before(p.next) {
		return
	}
	p.next = time.Now().Add(p.interval)
	if p.bar == nil {
		p.log.Info("training", zap.String("fit", at.Job.Name), zap.Int("round", at.Rounds),
			zap.Int("percent", int(100*at.Done)), zap.Float32("energy", float32(at.Latest)))
		return
	}
	p.bar.Describe(fmt.Sprintf("%s: round %d, energy %.4f", at.Job.Name, at.Rounds, at.Latest))
	// A bar that fills up cannot be used for the next fit.
	_ = p.bar.Set(int(at.Done * (barSteps - 1)))
}

// count shows work other than training, once it has taken a while.
func (p *progress) count(what string, done, total int) {
	now := time.Now()
	switch {
	case p.next.IsZero():
	case now.Before(p.next):
		return
	case p.bar == nil:
		p.log.Info(what, zap.Int("done", done), zap.Int("of", total))
	default:
		p.bar.Describe(fmt.Sprintf("%s: %d of %d", what, done, total))
		_ = p.bar.Set(done * (barSteps - 1) / total)
	}
	p.next = now.Add(p.interval)
}

func (p *progress) clear() {
	if p.bar != nil {
		_ = p.bar.Clear()
	}
}

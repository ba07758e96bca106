package query

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"example.com/sounder/pkg/atomicfile"
	"example.com/sounder/pkg/dataset"
	"example.com/sounder/pkg/linear"
	"example.com/sounder/pkg/mlp"
	"example.com/sounder/pkg/model"
	"example.com/sounder/pkg/shard"
	"example.com/sounder/pkg/train"
)

const committeeFile = "committee.json"

// committee is a few networks, each of which never sees its own share of the answers. That makes them
// differ where the answers leave room, and lets those answers judge between penalties.
type committee struct {
	// Model has the members at the chosen rung.
	Model *model.Model `json:"model"`
	Rung  int          `json:"rung"`
	// Rungs holds the members at that rung and beside it, which go on from their own weights.
	Rungs map[int][]*mlp.Net `json:"rungs"`
	// Learnt identifies the answers that it was last trained on.
	Learnt string `json:"learnt"`
}

// load leaves the committee empty if its file is missing or damaged, since the journal has all that matters.
func (c *committee) load(dir string) {
	text, err := os.ReadFile(filepath.Join(dir, committeeFile))
	if err != nil || json.Unmarshal(text, c) != nil || c.Model == nil || c.Model.Validate() != nil {
		*c = committee{}
	}
}

func (c *committee) save(dir string) error {
	text, err := json.Marshal(c)
	if err != nil {
		return err
	}
	return atomicfile.WriteBytes(filepath.Join(dir, committeeFile), 0o644, text)
}

func fingerprint(data *dataset.Set) string {
	hash := sha256.New()
	hash.Write(shard.Bytes(data.Y.Data))
	fmt.Fprint(hash, data.Columns.Targets)
	return fmt.Sprintf("%x", hash.Sum(nil)[:16])
}

func (c *committee) knows(data *dataset.Set) bool { return c.Learnt == fingerprint(data) }

// learn trains the members at their rung and those beside it, and moves to the best until it stays.
func (c *committee) learn(ctx context.Context, trainer *train.Trainer, ledger *Ledger, data *dataset.Set) (Fit, error) {
	l, err := newLesson(ledger, data, c.Model)
	if err != nil {
		return Fit{}, err
	}
	if c.Model == nil {
		c.Rung = l.home()
	}
	if !l.continues {
		c.Rungs = nil
	}
	folds, err := l.folds(ctx)
	if err != nil {
		return Fit{}, err
	}
	trained, verdicts := map[int][]*mlp.Net{}, map[int]verdict{}
	for {
		fresh := slices.DeleteFunc(l.rivals(c.Rung), func(rung int) bool { return trained[rung] != nil })
		if len(fresh) == 0 {
			break
		}
		var jobs []*train.Job
		for _, rung := range fresh {
			for i, fold := range folds {
				jobs = append(jobs, l.job(fmt.Sprint("round ", l.round), fold, i, rung, c.start(trained, rung, i), false))
			}
		}
		nets, err := fitAll(ctx, trainer, jobs)
		if err != nil {
			return Fit{}, err
		}
		for k, rung := range fresh {
			trained[rung] = nets[k*len(folds):][:len(folds)]
			verdicts[rung] = l.judge(trained[rung])
		}
		c.Rung = bestRung(verdicts)
	}
	maps.DeleteFunc(trained, func(rung int, _ []*mlp.Net) bool { return !slices.Contains(l.rivals(c.Rung), rung) })
	c.Model, c.Rungs, c.Learnt = l.model(trained[c.Rung]), trained, fingerprint(data)
	v := verdicts[c.Rung]
	return Fit{Round: l.round, Labels: data.Len(), Penalty: l.penalty(c.Rung), AtRandom: v.atRandom.error(), AtChosen: v.atChosen.error()}, nil
}

// start returns the network that a member goes on from at a rung, or nil.
func (c *committee) start(trained map[int][]*mlp.Net, rung, member int) *mlp.Net {
	for _, nets := range [][]*mlp.Net{c.Rungs[rung], trained[c.Rung], c.Rungs[c.Rung]} {
		if member < len(nets) {
			return nets[member]
		}
	}
	return nil
}

// finish trains copies of the members on all the answers.
func (c *committee) finish(ctx context.Context, trainer *train.Trainer, ledger *Ledger) (*model.Model, error) {
	data := ledger.Data()
	l, err := newLesson(ledger, data, c.Model)
	if err != nil {
		return nil, err
	}
	nets := c.Model.Nets
	if len(nets) > 1 {
		all, err := l.fold(ctx, data)
		if err != nil {
			return nil, err
		}
		var jobs []*train.Job
		for i, net := range nets {
			jobs = append(jobs, l.job("final", all, i, c.Rung, net, true))
		}
		if nets, err = fitAll(ctx, trainer, jobs); err != nil {
			return nil, err
		}
	}
	m := l.model(nets)
	m.Baseline, err = linear.Fit(data, m.Heads())
	return m, err
}

func fitAll(ctx context.Context, trainer *train.Trainer, jobs []*train.Job) ([]*mlp.Net, error) {
	// The committee's own file is the checkpoint: a fit's name may come again with other answers.
	plain := *trainer
	plain.Checkpoints = nil
	if trainer.Progress != nil {
		// One fit stands for the dozen that are like it.
		plain.Progress = func(p train.Progress) {
			if p.Job == jobs[0] {
				trainer.Progress(p)
			}
		}
	}
	outcomes, err := plain.FitAll(ctx, jobs)
	if err != nil {
		return nil, err
	}
	nets := make([]*mlp.Net, len(jobs))
	for i, outcome := range outcomes {
		nets[i] = outcome.Net(jobs[i])
	}
	return nets, nil
}

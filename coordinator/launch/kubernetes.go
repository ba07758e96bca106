package launch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"

	"example.com/sounder/internal/trust"
	"example.com/sounder/pkg/badinput"
)

const port, healthPort = 7070, 7071

// Kubernetes runs the coordinator and the workers as two Jobs, joined by a Service and a Secret.
type Kubernetes struct {
	// Name begins the name of each object. Namespace may be empty, for kubectl's own.
	Name, Namespace string
	Image           string
	// Claim names the volume that holds the data and the run. It is the coordinator's working directory.
	Claim            string
	Workers, Threads int
}

func (k Kubernetes) checkName() error {
	if valid, _ := regexp.MatchString(`^[a-z]([a-z0-9-]{0,43}[a-z0-9])?$`, k.Name); !valid {
		return badinput.Errorf("--name %q must be up to 45 small letters, digits and hyphens, beginning with a letter", k.Name)
	}
	return nil
}

// Manifests returns every object but the Secret.
func (k Kubernetes) Manifests(job Job) (string, error) {
	if err := k.checkName(); err != nil {
		return "", err
	}
	if k.Image == "" || k.Claim == "" {
		return "", badinput.Errorf("give --image, built from Sounder's Dockerfile, and --claim, the volume that holds the data")
	}
	health := fmt.Sprintf("0.0.0.0:%d", healthPort)
	return render("kubernetes.yaml.tmpl", struct {
		Kubernetes
		Port, HealthPort    int
		Coordinator, Worker []string
	}{k, port, healthPort,
		job.coordinator("--listen", fmt.Sprintf(":%d", port), "--health", health),
		job.worker("--coordinator", fmt.Sprintf("%s:%d", k.Name, port), "--threads", strconv.Itoa(k.Threads), "--health", health, "--fail-on-signal")})
}

// Create makes the Secret and then the manifests' objects. If it fails, it leaves nothing of its own.
func (k Kubernetes) Create(ctx context.Context, manifests string, stderr io.Writer) error {
	secret, err := render("secret", struct{ Name, Token string }{k.Name, string(trust.NewToken())})
	if err != nil {
		return err
	}
	// Making the Secret claims the name, so that the clean-up below cannot touch another launch.
	if err := k.kubectl(ctx, secret, stderr, "create", "--filename", "-"); err != nil {
		return fmt.Errorf("%w (if %s exists, choose another --name or remove it with --delete)", err, k.Name)
	}
	if err := k.kubectl(ctx, manifests, stderr, "create", "--filename", "-"); err != nil {
		return errors.Join(err, k.Delete(context.WithoutCancel(ctx), stderr))
	}
	return nil
}

// Delete removes all that Create made. The volume, and the run on it, stay.
func (k Kubernetes) Delete(ctx context.Context, stderr io.Writer) error {
	if err := k.checkName(); err != nil {
		return err
	}
	return k.kubectl(ctx, "", stderr, "delete", "jobs,services,secrets", "--selector", "app.kubernetes.io/managed-by=sounder,app.kubernetes.io/instance="+k.Name)
}

func (k Kubernetes) kubectl(ctx context.Context, input string, stderr io.Writer, args ...string) error {
	if k.Namespace != "" {
		args = append(args, "--namespace="+k.Namespace)
	}
	_, err := feed(ctx, input, stderr, "kubectl", args...)
	return err
}

// Package wire puts Leap together for the system that it is built for.
package wire

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/leap-app/leap/app"
	"github.com/leap-app/leap/app/api"
	"github.com/leap-app/leap/app/server"
	"github.com/leap-app/leap/ui/cli"
)

// exitRunning is the app's exit code when another process has its profile.
const exitRunning = 75

// Main is the leap command: the app with --app, and otherwise a client. It returns the exit code.
func Main(args []string) int {
	if !slices.Contains(args, "--app") || slices.ContainsFunc(args, func(arg string) bool { return arg != "--app" && arg != "--mock-host" }) {
		return cli.Main(args, cli.Env{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Launcher: launcher{}})
	}
	err := serve(slices.Contains(args, "--mock-host"))
	if err == nil {
		return 0
	}
	fmt.Fprintln(os.Stderr, app.Explain(err).Message)
	if errors.Is(err, app.ErrRunning) {
		return exitRunning
	}
	return 1
}

func serve(mockOnly bool) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	profile, err := api.ProfileFromEnv()
	if err != nil {
		return err
	}
	socket, err := profile.Socket()
	if err != nil {
		return err
	}
	a, err := app.Open(app.Options{Profile: profile, OpenHost: openHost, Keyring: keyring(profile), MockOnly: mockOnly})
	if err != nil {
		return err
	}
	if os.Getenv(launchedVariable) != "" {
		if err := logTo(profile.Path("leap.log")); err != nil {
			slog.Warn("there is no log", "error", err)
		}
	}
	slog.Info("started", "version", api.Version, "pid", os.Getpid())
	return errors.Join(server.Serve(ctx, a, socket), a.Close())
}

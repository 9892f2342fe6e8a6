package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sys/unix"

	"github.com/leap-app/leap/app/api"
)

func (c *cli) serveCommand() *cobra.Command {
	var overHTTP bool
	var port int
	var cmd *cobra.Command
	cmd = c.offline("serve", "Offer the skills and Leo's tools to an MCP client, on stdio or loopback HTTP", cobra.NoArgs, func([]string) error {
		req := api.ServeRequest{NoInput: c.noInput}
		if cmd.Flags().Changed("port") {
			if req.Port = &port; !overHTTP {
				return usage("--port needs --http")
			}
		}
		if c.yes {
			c.note("leap: --yes is ignored here; only you can approve what an MCP client asks for")
		}
		if _, err := c.ensureRunning(); err != nil {
			return err
		} else if overHTTP {
			return c.serveHTTP(req)
		}
		return c.serveStdio(req)
	})
	cmd.PreRun = func(*cobra.Command, []string) { c.json = c.json && overHTTP } // stdout is the protocol's
	cmd.Flags().BoolVar(&overHTTP, "http", false, "serve streamable HTTP on 127.0.0.1 until Ctrl-C")
	cmd.Flags().IntVar(&port, "port", 0, "the `port` for --http, instead of mcp.port; 0 takes any that is free")
	return cmd
}

func (c *cli) serveStdio(req api.ServeRequest) error {
	if c.interactive() {
		c.note("Serving MCP on standard input. `leap mcp config` shows how a client starts this.")
	}
	ctx, cancel := context.WithCancel(c.ctx)
	defer cancel()
	in, feed := io.Pipe()
	go func() {
		_, _ = io.Copy(feed, c.Stdin) // input that fails has ended
		// A script ends its input and reads on. A client that has died does neither.
		if !unread(c.Stdout) {
			feed.Close()
		}
		for tick := time.Tick(50 * time.Millisecond); ctx.Err() == nil && !unread(c.Stdout); {
			<-tick
		}
		cancel()
	}()
	return c.client.ServeStdio(ctx, req, in, c.Stdout)
}

// unread reports whether w is a pipe or socket whose other end is closed.
func unread(w io.Writer) bool {
	f, ok := w.(*os.File)
	if !ok {
		return false
	}
	state := []unix.PollFd{{Fd: int32(f.Fd()), Events: unix.POLLOUT}} // a Mac reports a hang-up only with what is asked for
	_, err := unix.Poll(state, 0)
	return err == nil && state[0].Revents&(unix.POLLERR|unix.POLLHUP) != 0
}

func (c *cli) serveHTTP(req api.ServeRequest) error {
	serving := false
	for e, err := range c.client.ServeHTTPPort(c.ctx, req) {
		switch {
		case serving && c.ctx.Err() != nil: // Ctrl-C is how it ends
			return nil
		case serving && err != nil:
			return errors.New("the app went away, so MCP is no longer served; run this command again")
		case err != nil:
			return err
		case e.Error != nil:
			return e.Error
		}
		serving = true
		c.show(map[string]string{"url": e.Text}, func(w io.Writer) { fmt.Fprintln(w, e.Text) })
		c.note("Serving MCP until Ctrl-C. `leap mcp token` prints the bearer token, and `leap mcp config --http` a client's set-up.")
	}
	return nil
}

func (c *cli) serveTokenCommand() *cobra.Command {
	var renew bool
	cmd := c.online("token", "Print the bearer token for MCP over HTTP", cobra.NoArgs, func([]string) error {
		access, err := c.client.ServeAccess(c.ctx, renew)
		if err == nil {
			c.show(access, func(w io.Writer) { fmt.Fprintln(w, access.Token) })
		}
		return err
	})
	cmd.Flags().BoolVar(&renew, "new", false, "replace it; the old one stops working at once")
	return cmd
}

// Package knight is the Go client of Knight Solver.
//
// A [Client] has a method for each call of the service. It names large maps by hash, sets the
// knight-affinity header, and retries until the context's deadline. Squares count from 1, row first.
package knight

import (
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/keepalive"
)

// A Client is a connection to a server or a proxy. Goroutines may share it.
//
// Its calls fail with an [*Error]. StreamMinMoves, StreamBatchMinMoves and VerifyTour, which send
// streams, are gRPC's own: they have the token and nothing else.
type Client struct {
	KnightSolverClient
	conn retrying
}

// An Option changes how [Dial] connects.
type Option func(*settings)

type settings struct {
	token bearer
	tls   *tls.Config
	extra []grpc.DialOption
}

// WithToken sends a bearer token. Without TLS, it goes only to this machine or to an http:// address.
func WithToken(token string) Option {
	return WithTokenFunc(func() string { return token })
}

// WithTokenFunc is [WithToken] for a token that changes. Each attempt asks for the present one.
func WithTokenFunc(token func() string) Option {
	return func(s *settings) { s.token = token }
}

// WithTLS speaks TLS with these settings, such as other authorities or a client certificate.
func WithTLS(config *tls.Config) Option {
	return func(s *settings) { s.tls = config }
}

// WithDialOptions passes options on to gRPC, such as a handler for traces.
func WithDialOptions(options ...grpc.DialOption) Option {
	return func(s *settings) { s.extra = append(s.extra, options...) }
}

// Dial makes a client for HOST:PORT, https://HOST:PORT or unix:PATH. It connects at the first call.
func Dial(address string, options ...Option) (*Client, error) {
	var s settings
	for _, option := range options {
		option(&s)
	}
	target, isPlain := strings.CutPrefix(strings.TrimSuffix(address, "/"), "http://")
	target, isTLS := strings.CutPrefix(target, "https://")
	security := insecure.NewCredentials()
	switch {
	case isPlain && s.tls != nil:
		return nil, fmt.Errorf("knight: TLS needs an https address, not %s", address)
	case isTLS || s.tls != nil:
		security = credentials.NewTLS(s.tls)
	case s.token != nil && !isPlain && !isLocal(target):
		return nil, fmt.Errorf("knight: the token would go to %s in the clear; "+
			"write https://%[1]s for TLS, or http://%[1]s to allow that", address)
	}
	reconnect := backoff.DefaultConfig
	// So that a server which is back is found within the retries.
	reconnect.BaseDelay, reconnect.MaxDelay = 100*time.Millisecond, time.Second
	dial := []grpc.DialOption{
		grpc.WithTransportCredentials(security),
		grpc.WithConnectParams(grpc.ConnectParams{Backoff: reconnect, MinConnectTimeout: 20 * time.Second}),
		// So that a silent peer breaks a call that has no deadline.
		grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: 20 * time.Second, Timeout: 10 * time.Second}),
	}
	if s.token != nil {
		dial = append(dial, grpc.WithPerRPCCredentials(s.token))
	}
	conn, err := grpc.NewClient(target, append(dial, s.extra...)...)
	if err != nil {
		return nil, err
	}
	return &Client{NewKnightSolverClient(retrying{conn}), retrying{conn}}, nil
}

// Close ends the connection and its calls.
func (c *Client) Close() error {
	return c.conn.Close()
}

func isLocal(target string) bool {
	host, _, _ := net.SplitHostPort(target)
	return strings.HasPrefix(target, "unix:") || host == "localhost" || net.ParseIP(host).IsLoopback()
}

type bearer func() string

func (b bearer) GetRequestMetadata(context.Context, ...string) (map[string]string, error) {
	return map[string]string{"authorization": "Bearer " + strings.TrimSpace(b())}, nil
}

// RequireTransportSecurity is false, since Dial has checked where the token goes.
func (bearer) RequireTransportSecurity() bool { return false }

package knight

import (
	"context"
	"fmt"
	"math/rand/v2"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
)

const (
	usualAttempts  = 10
	firstBackoff   = 50 * time.Millisecond
	longestBackoff = 2 * time.Second
	// After these, a proxy that hashes would probably only choose the same replica again.
	failuresWithAffinity = 2
	affinityHeader       = "knight-affinity"
)

// attempts are the tries of one call. The zero value is a fresh start.
type attempts struct {
	failures int
	sendsMap bool
}

// prepare gives the context and the message of the next try.
func (a *attempts) prepare(ctx context.Context, request proto.Message) (context.Context, proto.Message) {
	own, ok := request.(interface{ GetBoard() *Board })
	if !ok || own.GetBoard() == nil {
		return ctx, request
	}
	board := own.GetBoard()
	if given, _ := metadata.FromOutgoingContext(ctx); given[affinityHeader] == nil && a.failures < failuresWithAffinity {
		ctx = metadata.AppendToOutgoingContext(ctx, affinityHeader, affinity(board, request))
	}
	if !a.sendsMap {
		request = shallowCopy(request)
		fields := request.ProtoReflect()
		fields.Set(fields.Descriptor().Fields().ByName("board"), protoreflect.ValueOf(board.byHash().ProtoReflect()))
	}
	return ctx, request
}

// pauseAfter waits for the next try. If there is to be none, it returns the call's error.
func (a *attempts) pauseAfter(ctx context.Context, conn retrying, err error) error {
	failure := asError(err)
	if failure.Code == codes.NotFound && !a.sendsMap {
		a.sendsMap = true
		return nil
	}
	backoff := min(longestBackoff, firstBackoff<<min(a.failures, 16))
	pause := max(failure.RetryAfter, backoff/2+rand.N(backoff/2))
	a.failures++
	deadline, hasDeadline := ctx.Deadline()
	hasTries := a.failures < usualAttempts
	switch failure.Code {
	case codes.Unavailable:
		hasTries = hasTries || hasDeadline
	case codes.Canceled, codes.Internal, codes.Unknown:
		// A proxy that loses a replica resets the stream, which arrives as any of these.
	default:
		return failure
	}
	if !hasTries || conn.isClosed() || hasDeadline && time.Until(deadline) < pause {
		return failure
	}
	select {
	case <-time.After(pause):
		return nil
	case <-ctx.Done():
		return asError(status.FromContextError(ctx.Err()).Err())
	}
}

// affinity is what the server's cache goes by: the board, the start if any, and a large map.
func affinity(board *Board, request proto.Message) string {
	name := fmt.Appendf(nil, "%dx%d", board.Rows, board.Cols)
	for _, side := range board.Layers {
		name = fmt.Appendf(name, "x%d", side)
	}
	if board.Infinite {
		name = []byte("infinite")
	}
	var start []int64
	switch own := request.(type) {
	case *FindTourRequest, *CountToursRequest, *HittingTimeRequest:
	case *BatchMinMovesRequest:
		size := own.squareSize()
		if start = own.Starts; len(own.Targets) == size && len(start) > size {
			start = own.Targets
		}
		start = start[:min(size, len(start))]
	case interface{ GetStart() *Square }:
		if square := own.GetStart(); square != nil {
			start = append([]int64{square.Row, square.Col}, square.Layers...)
		}
	}
	for _, number := range start {
		name = fmt.Appendf(name, ":%d", number)
	}
	for _, hash := range [][]byte{board.BlockedMaskSha256, board.CostsSha256} {
		if len(hash) > 0 {
			return fmt.Sprintf("%s:%.8x", name, hash)
		}
	}
	return string(name)
}

// shallowCopy shares the message's lists and bytes, which may be large.
func shallowCopy[M proto.Message](message M) M {
	copied := message.ProtoReflect().New()
	for field, value := range message.ProtoReflect().Range {
		copied.Set(field, value)
	}
	return copied.Interface().(M)
}

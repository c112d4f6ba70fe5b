package knight

import (
	"context"
	"io"
	"iter"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// The most numbers in one list of a request, so that any two lists fit a message.
const mostNumbers = 1 << 18

var errCutShort = status.Error(codes.Unavailable, "the stream ended before its last answer")

// Batch is [Client.StreamBatch] with all the answers in one slice. With an error, it has those before it.
func (c *Client) Batch(ctx context.Context, request *BatchMinMovesRequest, onBadPair func(*Error)) ([]int64, error) {
	var moves []int64
	err := c.batch(ctx, request, onBadPair, func(part *IntArray) bool {
		moves = part.AppendTo(moves)
		return true
	})
	return moves, err
}

// StreamBatch answers a batch or a table of any size, and goes on from its last answer after a break.
// It yields the answers in order, some at a time: the fewest moves, or -1. An error comes last.
//
// A bad pair is such an error, unless onBadPair is there to take it. Its answer is then -2.
func (c *Client) StreamBatch(ctx context.Context, request *BatchMinMovesRequest, onBadPair func(*Error)) iter.Seq2[[]int64, error] {
	return func(yield func([]int64, error) bool) {
		if err := c.batch(ctx, request, onBadPair, func(part *IntArray) bool { return yield(part.AppendTo(nil), nil) }); err != nil {
			yield(nil, err)
		}
	}
}

func (c *Client) batch(ctx context.Context, request *BatchMinMovesRequest, onBadPair func(*Error), take func(*IntArray) bool) error {
	all, err := newPairs(request)
	if err != nil {
		return err
	}
	var tries attempts
	done := 0
	// It asks for as many pairs as fit a request. The error may be worth another try unless isFinal.
	try := func() (isFinal bool, err error) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		first := done
		ctx, block := tries.prepare(ctx, all.from(first))
		sent := &StreamBatchMinMovesRequest{Batch: block.(*BatchMinMovesRequest)}
		stream, err := c.conn.open(ctx, KnightSolver_StreamBatchMinMoves_FullMethodName, sent)
		for isLast := false; err == nil && !isLast; {
			var reply StreamBatchMinMovesResponse
			if err = stream.RecvMsg(&reply); err == io.EOF {
				return false, errCutShort
			} else if reply.Error != nil {
				return false, fromQueryError(reply.Error)
			}
			for _, failed := range reply.Failed {
				failure := fromQueryError(failed.Error)
				failure.Index = first + int(failed.Index)
				if onBadPair == nil {
					width := reply.Moves.Width
					if !take(&IntArray{Width: width, Data: reply.Moves.Data[:(failure.Index-done)*int(width)]}) {
						return true, nil
					}
					return true, failure
				}
				onBadPair(failure)
			}
			if isLast = reply.Last; reply.Moves.Len() > 0 {
				done, tries = done+reply.Moves.Len(), attempts{}
				if !take(reply.Moves) {
					return true, nil
				}
			}
		}
		if err == nil && done == first {
			return false, errCutShort
		} else if err == nil {
			// Reading the call's end spares the server a cancellation.
			_ = stream.RecvMsg(&StreamBatchMinMovesResponse{})
		}
		return false, err
	}
	for done < all.rows*all.cols {
		isFinal, err := try()
		if err != nil && !isFinal {
			err = tries.pauseAfter(ctx, c.conn, err)
		}
		if err != nil || isFinal {
			return err
		}
	}
	return nil
}

// pairs has a row for each start: with every target in a table, and otherwise with its own.
type pairs struct {
	request    *BatchMinMovesRequest
	rows, cols int
	isTable    bool
}

func newPairs(request *BatchMinMovesRequest) (pairs, error) {
	size := request.squareSize()
	starts, targets := len(request.GetStarts())/size, len(request.GetTargets())/size
	switch {
	case len(request.GetStarts())%size != 0:
		return pairs{}, invalid("starts", "starts needs %d numbers a square, and has %d", size, len(request.Starts))
	case len(request.GetTargets())%size != 0:
		return pairs{}, invalid("targets", "targets needs %d numbers a square, and has %d", size, len(request.Targets))
	case request.GetAllPairs() || starts == 1 || targets == 1:
		return pairs{request, starts, targets, true}, nil
	case starts != targets:
		return pairs{}, invalid("targets", "there are %d starts and %d targets; give as many of each, or just one of either", starts, targets)
	}
	return pairs{request, starts, 1, false}, nil
}

// from is the request for the pair at first, and for as many after it as fit.
func (p pairs) from(first int) *BatchMinMovesRequest {
	size := p.request.squareSize()
	most := max(1, mostNumbers/size)
	some := func(squares []int64, from, count int) []int64 {
		return squares[from*size : min(len(squares), (from+count)*size)]
	}
	row, col := first/p.cols, first%p.cols
	block := shallowCopy(p.request)
	block.Starts = some(block.Starts, row, most)
	switch {
	case !p.isTable:
		block.Targets = some(block.Targets, row, most)
	case col > 0 || p.cols > most:
		block.Starts, block.Targets = block.Starts[:size], some(block.Targets, col, most)
	}
	return block
}

func (x *BatchMinMovesRequest) squareSize() int {
	if x.GetBoard().GetInfinite() {
		return max(2, int(x.Dimensions))
	}
	return 2 + len(x.GetBoard().GetLayers())
}

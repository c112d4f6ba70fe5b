package knight

import (
	"context"
	"encoding/binary"
	"io"
	"slices"

	"google.golang.org/protobuf/proto"
)

// Len is how many numbers the array has.
func (x *IntArray) Len() int {
	return len(x.GetData()) / max(1, int(x.GetWidth()))
}

// AppendTo adds the array's numbers to a slice.
func (x *IntArray) AppendTo(numbers []int64) []int64 {
	data, width := x.GetData(), max(1, int(x.GetWidth()))
	numbers = slices.Grow(numbers, x.Len())
	for ; len(data) >= width; data = data[width:] {
		switch width {
		case 1:
			numbers = append(numbers, int64(int8(data[0])))
		case 2:
			numbers = append(numbers, int64(int16(binary.LittleEndian.Uint16(data))))
		case 4:
			numbers = append(numbers, int64(int32(binary.LittleEndian.Uint32(data))))
		default:
			numbers = append(numbers, int64(binary.LittleEndian.Uint64(data)))
		}
	}
	return numbers
}

// Distances is a whole DistanceField: the moves to each square in board order, or -1.
func (c *Client) Distances(ctx context.Context, request *DistanceFieldRequest) ([]int64, error) {
	request = shallowCopy(request)
	request.Raw = true
	parts, err := allReplies[DistanceFieldResponse](ctx, c, KnightSolver_DistanceField_FullMethodName, request)
	return joined(parts, (*DistanceFieldResponse).GetRawMoves), err
}

// A Field is a whole CostField. Its fields are those of [CostFieldResponse], joined.
type Field struct {
	Costs, NextMoves []int64
	Offsets          []int32
}

// Costs is a whole CostField.
func (c *Client) Costs(ctx context.Context, request *CostFieldRequest) (*Field, error) {
	parts, err := allReplies[CostFieldResponse](ctx, c, KnightSolver_CostField_FullMethodName, request)
	if err != nil {
		return nil, err
	}
	costs, next := joined(parts, (*CostFieldResponse).GetCosts), joined(parts, (*CostFieldResponse).GetNextMoves)
	return &Field{costs, next, parts[0].Offsets}, nil
}

// Tour is FindTour as one reply, with all the Squares.
func (c *Client) Tour(ctx context.Context, request *FindTourRequest) (*FindTourResponse, error) {
	request = shallowCopy(request)
	request.Raw = true
	parts, err := allReplies[FindTourResponse](ctx, c, KnightSolver_FindTour_FullMethodName, request)
	if err != nil {
		return nil, err
	}
	parts[0].Squares = joined(parts, (*FindTourResponse).GetRawSquares)
	parts[0].RawSquares = nil
	return parts[0], nil
}

// allReplies gives one or more. It starts again after a break at any point.
func allReplies[Reply any](ctx context.Context, c *Client, method string, request proto.Message) ([]*Reply, error) {
	var parts []*Reply
	err := c.conn.retry(ctx, request, func(ctx context.Context, sent proto.Message) error {
		parts = nil
		stream, err := c.conn.open(ctx, method, sent)
		for err == nil {
			part := new(Reply)
			if err = stream.RecvMsg(part); err == nil {
				parts = append(parts, part)
			}
		}
		if err == io.EOF && parts == nil {
			return errCutShort
		}
		return err
	})
	if err != io.EOF {
		return nil, err
	}
	return parts, nil
}

func joined[Reply any](parts []*Reply, array func(*Reply) *IntArray) []int64 {
	size := 0
	for _, part := range parts {
		size += array(part).Len()
	}
	numbers := slices.Grow([]int64(nil), size)
	for _, part := range parts {
		numbers = array(part).AppendTo(numbers)
	}
	return numbers
}

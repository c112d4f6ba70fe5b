package knight

import (
	"context"
	"fmt"
	"strings"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// An Error says why a call, or one pair of a batch, failed. "No path" and "no tour" are answers.
type Error struct {
	Code    codes.Code
	Message string
	// Field names the part of the request that is at fault, such as "start.row", or is empty.
	Field string
	// Limit is the limit that the request is past, or nil.
	Limit *ExceededLimit
	// RetryAfter is how long a busy server asked to be left alone.
	RetryAfter time.Duration
	// Index is a bad pair's place among its batch's answers, from 0. For other errors it is -1.
	Index int
}

func (e *Error) Error() string {
	if e.Index >= 0 {
		return fmt.Sprintf("knight: pair %d: %s", e.Index, e.Message)
	}
	return "knight: " + e.Message
}

// GRPCStatus lets [status.Code] read it.
func (e *Error) GRPCStatus() *status.Status {
	return status.New(e.Code, e.Message)
}

// Is lets errors.Is take it for the context's error with the same meaning.
func (e *Error) Is(target error) bool {
	return target == context.Canceled && e.Code == codes.Canceled ||
		target == context.DeadlineExceeded && e.Code == codes.DeadlineExceeded
}

func fromQueryError(wire *QueryError) *Error {
	return &Error{
		Code:       codes.Code(wire.GetCode()),
		Message:    wire.GetMessage(),
		Field:      wire.GetField(),
		Limit:      wire.GetExceededLimit(),
		RetryAfter: time.Duration(wire.GetRetryAfterMs()) * time.Millisecond,
		Index:      -1,
	}
}

func asError(err error) *Error {
	if own, ok := err.(*Error); ok {
		return own
	}
	ending, wire := status.Convert(err), &QueryError{}
	for _, detail := range ending.Details() {
		if own, ok := detail.(*QueryError); ok {
			wire = own
		}
	}
	wire.Code, wire.Message = int32(ending.Code()), ending.Message()
	// gRPC calls a request that it can't encode, as with invalid UTF-8, INTERNAL. That would be retried.
	if strings.HasPrefix(wire.Message, "grpc: error while marshaling") {
		wire.Code = int32(codes.InvalidArgument)
	}
	return fromQueryError(wire)
}

func invalid(field, format string, values ...any) *Error {
	return &Error{Code: codes.InvalidArgument, Message: fmt.Sprintf(format, values...), Field: field, Index: -1}
}

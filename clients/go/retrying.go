package knight

import (
	"context"
	"io"

	"google.golang.org/grpc"
	"google.golang.org/grpc/connectivity"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"
)

// retrying goes under the generated client, and makes each call until it succeeds.
type retrying struct{ *grpc.ClientConn }

func (r retrying) isClosed() bool { return r.GetState() == connectivity.Shutdown }

func (r retrying) retry(ctx context.Context, request any, try func(context.Context, proto.Message) error) error {
	var tries attempts
	for {
		err := try(tries.prepare(ctx, request.(proto.Message)))
		if err == nil || err == io.EOF {
			return err
		}
		if err := tries.pauseAfter(ctx, r, err); err != nil {
			return err
		}
	}
}

// open starts a call that sends one request and gets a stream.
func (r retrying) open(ctx context.Context, method string, request any, options ...grpc.CallOption) (grpc.ClientStream, error) {
	stream, err := r.ClientConn.NewStream(ctx, &grpc.StreamDesc{ServerStreams: true}, method, options...)
	if err != nil {
		return nil, err
	}
	return stream, stream.SendMsg(request)
}

func (r retrying) Invoke(ctx context.Context, method string, request, reply any, options ...grpc.CallOption) error {
	return r.retry(ctx, request, func(ctx context.Context, sent proto.Message) error {
		return r.ClientConn.Invoke(ctx, method, sent, reply, options...)
	})
}

func (r retrying) NewStream(ctx context.Context, shape *grpc.StreamDesc, method string, options ...grpc.CallOption) (grpc.ClientStream, error) {
	if shape.ClientStreams {
		return r.ClientConn.NewStream(ctx, shape, method, options...)
	}
	return &replies{conn: r, ctx: ctx, method: method, options: options}, nil
}

// replies is a server's stream that is retried until its first message.
type replies struct {
	grpc.ClientStream
	conn    retrying
	ctx     context.Context
	method  string
	options []grpc.CallOption
	// first holds the first reply as unknown fields, since only RecvMsg learns its type.
	first *emptypb.Empty
}

func (r *replies) SendMsg(request any) error {
	r.first = &emptypb.Empty{}
	err := r.conn.retry(r.ctx, request, func(ctx context.Context, sent proto.Message) (err error) {
		if r.ClientStream, err = r.conn.open(ctx, r.method, sent, r.options...); err != nil {
			return err
		}
		return r.ClientStream.RecvMsg(r.first)
	})
	if err == io.EOF {
		r.first, err = nil, nil
	}
	return err
}

func (r *replies) RecvMsg(reply any) error {
	if first := r.first; first != nil {
		r.first = nil
		return proto.Unmarshal(first.ProtoReflect().GetUnknown(), reply.(proto.Message))
	}
	err := r.ClientStream.RecvMsg(reply)
	if err == nil || err == io.EOF {
		return err
	}
	return asError(err)
}

// A tour of the Knight Solver API. Run it with ./run [ADDRESS].
package main

//go:generate buf generate

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"slices"
	"time"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	pb "knightsolver/gen/knight/v1"
)

var (
	board  = &pb.Board{Rows: 8, Cols: 8}
	corner = &pb.Square{Row: 1, Col: 1}
)

func main() {
	address := "127.0.0.1:50051"
	if len(os.Args) > 1 {
		address = os.Args[1]
	}
	if err := run(address); err != nil {
		log.Fatal(err)
	}
}

func run(address string) error {
	// It makes the connection retry UNAVAILABLE.
	config, err := os.ReadFile("../service_config.json")
	if err != nil {
		return err
	}
	conn, err := grpc.NewClient(address,
		grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithDefaultServiceConfig(string(config)))
	if err != nil {
		return err
	}
	defer conn.Close()

	ctx, cancel := context.WithTimeout(withAffinity(context.Background(), board, corner), 10*time.Second)
	defer cancel()
	for _, example := range []func(context.Context, pb.KnightSolverClient) error{oneQuery, manyQueries, batch, tour, badRequest} {
		if err := example(ctx, pb.NewKnightSolverClient(conn)); err != nil {
			return err
		}
	}
	return nil
}

// withAffinity adds the header by which a proxy keeps a board and start on the replica that has them cached.
func withAffinity(ctx context.Context, board *pb.Board, start *pb.Square) context.Context {
	value := fmt.Sprintf("%dx%d:%d:%d", board.Rows, board.Cols, start.Row, start.Col)
	return metadata.AppendToOutgoingContext(ctx, "knight-affinity", value)
}

func oneQuery(ctx context.Context, solver pb.KnightSolverClient) error {
	reply, err := solver.MinMoves(ctx, &pb.MinMovesRequest{Board: board, Start: corner, Target: &pb.Square{Row: 4, Col: 5}})
	if err != nil {
		return err
	}
	fmt.Println("moves:", reply.Moves)
	return nil
}

func manyQueries(ctx context.Context, solver pb.KnightSolverClient) error {
	stream, err := solver.StreamMinMoves(ctx)
	if err != nil {
		return err
	}
	// Send while receiving: the server stops reading when its replies go unread.
	go func() {
		defer stream.CloseSend()
		// Only the first query needs the board. The last is off it, and fails alone.
		for id := range int64(65) {
			query := &pb.MinMovesRequest{Start: corner, Target: &pb.Square{Row: id/8 + 1, Col: id%8 + 1}}
			if id == 0 {
				query.Board = board
			}
			if stream.Send(&pb.StreamMinMovesRequest{Id: uint64(id), Query: query}) != nil {
				return // Recv reports why.
			}
		}
	}()
	var moves []int64
	for {
		reply, err := stream.Recv()
		switch {
		case errors.Is(err, io.EOF):
			fmt.Printf("stream: %d answers, farthest %d\n", len(moves), slices.Max(moves))
			return nil
		case err != nil:
			return err
		case reply.GetError() != nil:
			fmt.Printf("stream: query %d failed: %s\n", reply.Id, reply.GetError().Message)
		default:
			moves = append(moves, reply.GetAnswer().Moves)
		}
	}
}

func batch(ctx context.Context, solver pb.KnightSolverClient) error {
	request := &pb.BatchMinMovesRequest{Board: board, Starts: []int64{1, 1}, Targets: []int64{1, 1, 2, 3, 8, 8}}
	reply, err := solver.BatchMinMoves(ctx, request)
	if err != nil {
		return err
	}
	fmt.Println("batch:", reply.Moves[0], reply.Moves[1], reply.Moves[2])
	return nil
}

func tour(ctx context.Context, solver pb.KnightSolverClient) error {
	stream, err := solver.FindTour(ctx, &pb.FindTourRequest{Board: board, Start: corner, Closed: true})
	if err != nil {
		return err
	}
	part, err := stream.Recv()
	if err == nil && part.Verdict != pb.TourVerdict_TOUR_VERDICT_FOUND {
		return fmt.Errorf("no tour: %s", part.Reason)
	}
	var packed []int64
	for ; err == nil; part, err = stream.Recv() {
		packed = append(packed, part.Squares...)
	}
	if !errors.Is(err, io.EOF) {
		return err
	}
	fmt.Printf("tour: %d squares from %d,%d\n", len(packed)/2, packed[0], packed[1])
	return nil
}

func badRequest(ctx context.Context, solver pb.KnightSolverClient) error {
	_, err := solver.MinMoves(ctx, &pb.MinMovesRequest{Board: board, Start: &pb.Square{Row: 0, Col: 1}, Target: corner})
	for _, detail := range status.Convert(err).Details() {
		if bad, ok := detail.(*errdetails.BadRequest); ok {
			fmt.Println("bad request:", bad.FieldViolations[0].Field)
			return nil
		}
	}
	return err
}

// A tour of the Go package. Run it with ./run [ADDRESS].
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"slices"
	"time"

	"knight-solver.invalid/knight"
)

func main() {
	client, err := knight.Dial(os.Args[1])
	check(err)
	defer client.Close()
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	board, corner := &knight.Board{Rows: 8, Cols: 8}, knight.At(1, 1)

	reply, err := client.MinMoves(ctx, &knight.MinMovesRequest{Board: board, Start: corner, Target: knight.At(4, 5)})
	check(err)
	fmt.Println("moves:", reply.Moves)

	// The last target is off the board, and fails alone.
	batch := &knight.BatchMinMovesRequest{Board: board, Starts: []int64{1, 1}, Targets: []int64{2, 3, 8, 8, 9, 1}}
	moves, err := client.Batch(ctx, batch, func(bad *knight.Error) { fmt.Println("bad pair:", bad.Index) })
	check(err)
	fmt.Println("batch:", moves[0], moves[1], moves[2])

	blocked := make([][]bool, 100)
	for row := range blocked {
		blocked[row] = make([]bool, 100)
	}
	blocked[2][1] = true
	level, err := knight.BoardFromGrid(blocked, nil)
	check(err)
	field, err := client.Distances(ctx, &knight.DistanceFieldRequest{Board: level, Start: corner})
	check(err)
	fmt.Printf("field: %d squares, farthest %d\n", len(field), slices.Max(field))

	tour, err := client.Tour(ctx, &knight.FindTourRequest{Board: board, Start: corner, Closed: true})
	check(err)
	fmt.Printf("tour: %d squares from %d,%d\n", len(tour.Squares)/2, tour.Squares[0], tour.Squares[1])

	_, err = client.MinMoves(ctx, &knight.MinMovesRequest{Board: board, Start: knight.At(0, 1), Target: corner})
	var failure *knight.Error
	if errors.As(err, &failure) {
		fmt.Println("bad request:", failure.Field)
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

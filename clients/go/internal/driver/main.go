// The driver lets the shared scenarios and the benchmark use this package. tests/interop/driver.py
// describes its commands.
package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"strconv"
	"strings"
	"time"

	"knight-solver.invalid/knight"
)

type driver struct {
	client          *knight.Client
	board           *knight.Board
	starts, targets []int64
	timeout         time.Duration
}

func main() {
	d := driver{timeout: time.Minute}
	lines := bufio.NewScanner(os.Stdin)
	lines.Buffer(nil, 1<<30)
	for lines.Scan() {
		words := strings.Fields(lines.Text())
		numbers, err := d.run(words[0], words[1:])
		var failure *knight.Error
		switch {
		case errors.As(err, &failure):
			report("error", failure)
		case err != nil:
			fmt.Println("refused", err)
		default:
			fmt.Println("ok", strings.Trim(fmt.Sprint(numbers), "[]"))
		}
	}
	if err := lines.Err(); err != nil {
		log.Fatal(err)
	}
}

func report(kind string, failure *knight.Error) {
	fmt.Printf("%s %d %d %s|%s|%s\n", kind, failure.Code, failure.Index, failure.Field, failure.Limit.GetName(), failure.Message)
}

func (d *driver) run(command string, words []string) (numbers []int64, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), d.timeout)
	defer cancel()
	given := make([]int64, len(words))
	for index, word := range words {
		given[index], _ = strconv.ParseInt(word, 10, 64)
	}
	batch := &knight.BatchMinMovesRequest{Board: d.board, Starts: d.starts, Targets: d.targets}
	square := func(list []int64) *knight.Square { return knight.At(list[0], list[1]) }
	switch command {
	case "connect":
		var options []knight.Option
		for _, token := range words[1:] {
			options = append(options, knight.WithToken(token))
		}
		d.client, err = knight.Dial(words[0], options...)
	case "timeout":
		d.timeout = time.Duration(given[0]) * time.Millisecond
	case "empty":
		d.board = &knight.Board{Rows: given[0], Cols: given[1]}
	case "map":
		blocked, costs := make([][]bool, given[0]), make([][]uint8, given[0])
		for place, cost := range given[2:] {
			row := int64(place) / given[1]
			blocked[row], costs[row] = append(blocked[row], cost == 0), append(costs[row], uint8(cost))
		}
		d.board, err = knight.BoardFromGrid(blocked, costs)
	case "starts":
		d.starts = given
	case "targets":
		d.targets = given
	case "moves":
		reply, err := d.client.MinMoves(ctx, &knight.MinMovesRequest{Board: d.board, Start: square(d.starts), Target: square(d.targets)})
		return []int64{reply.GetMoves()}, err
	case "batch":
		var onBadPair func(*knight.Error)
		if batch.AllPairs = given[0] == 1; given[1] == 1 {
			onBadPair = func(failure *knight.Error) { report("bad", failure) }
		}
		for part, err := range d.client.StreamBatch(ctx, batch, onBadPair) {
			if err != nil {
				return nil, err
			}
			numbers = append(numbers, part...)
			fmt.Println("progress", len(numbers))
		}
	case "time":
		began := time.Now()
		moves, err := d.client.Batch(ctx, batch, nil)
		numbers = []int64{time.Since(began).Nanoseconds(), 0}
		for _, answer := range moves {
			numbers[1] += answer
		}
		return numbers, err
	case "field":
		return d.client.Distances(ctx, &knight.DistanceFieldRequest{Board: d.board, Start: square(d.starts)})
	case "costs":
		field, err := d.client.Costs(ctx, &knight.CostFieldRequest{Board: d.board, Starts: d.starts})
		if err != nil {
			return nil, err
		}
		return field.Costs, nil
	case "tour":
		tour, err := d.client.Tour(ctx, &knight.FindTourRequest{Board: d.board, Start: square(d.starts)})
		return tour.GetSquares(), err
	case "reach":
		parts, err := d.client.Reach(ctx, &knight.ReachRequest{Board: d.board, Starts: d.starts})
		for err == nil {
			var part *knight.ReachResponse
			part, err = parts.Recv()
			numbers = append(numbers, part.GetSquares()...)
		}
		if err != io.EOF {
			return nil, err
		}
	}
	return numbers, err
}

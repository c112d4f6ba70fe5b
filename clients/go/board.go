package knight

import (
	"crypto/sha256"
	"slices"
)

// A longer mask, or array of costs, is named by its hash.
const mostInlineBytes = 1024

// At is the square in a row and a column and, in a box, in its layers.
func At(row, col int64, layers ...int64) *Square {
	return &Square{Row: row, Col: col, Layers: layers}
}

// BoardFromGrid packs and hashes a map, so make each board once. Either grid may be nil.
//
// Square (r, c) is blocked[r-1][c-1], which is true for an obstacle. For a box, give its further
// sides, and list each row's squares in board order. Costs with a 0 among them need blocked, which
// says whether those squares are walls or cost nothing.
func BoardFromGrid(blocked [][]bool, costs [][]uint8, layers ...int64) (*Board, error) {
	var widths []int
	for _, row := range blocked {
		widths = append(widths, len(row))
	}
	for _, row := range costs {
		widths = append(widths, len(row))
	}
	rows := max(len(blocked), len(costs))
	if rows == 0 || len(widths)%rows != 0 || slices.Min(widths) != slices.Max(widths) {
		return nil, invalid("board", "a map needs blocked, costs or both, in one shape, with rows of one length")
	}
	board := &Board{Rows: int64(rows), Cols: int64(widths[0]), Layers: layers, Costs: slices.Concat(costs...)}
	for _, side := range layers {
		if side < 1 || board.Cols%side != 0 {
			return nil, invalid("board.layers", "rows of %d squares can't have the layers %v", widths[0], layers)
		}
		board.Cols /= side
	}
	if len(blocked) == 0 && slices.Contains(board.Costs, 0) {
		return nil, invalid("board.costs", "a cost of 0 may mean a wall or a square that costs nothing; give blocked to say which")
	}
	board.BlockedMask = make([]byte, (len(blocked)*widths[0]+7)/8)
	for r, row := range blocked {
		for c, isBlocked := range row {
			if place := r*len(row) + c; isBlocked {
				board.BlockedMask[place/8] |= 1 << (place % 8)
			}
		}
	}
	board.BlockedMaskSha256, board.CostsSha256 = hashIfLarge(board.BlockedMask), hashIfLarge(board.Costs)
	return board, nil
}

func hashIfLarge(content []byte) []byte {
	if len(content) <= mostInlineBytes {
		return nil
	}
	hash := sha256.Sum256(content)
	return hash[:]
}

// byHash leaves out the bytes that the board also names by hash.
func (x *Board) byHash() *Board {
	board := shallowCopy(x)
	if len(board.BlockedMaskSha256) > 0 {
		board.BlockedMask = nil
	}
	if len(board.CostsSha256) > 0 {
		board.Costs = nil
	}
	return board
}

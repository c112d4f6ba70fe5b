"""Lets the shared scenarios and the benchmark use the Python package. Each other package has its twin.

A driver reads one command a line, and ends its reply with one of these lines:

    ok NUMBER...
    error CODE INDEX FIELD|LIMIT|MESSAGE    the package's error; INDEX is -1 unless a pair is bad
    refused MESSAGE                         any other error

These commands set what later ones use:

    connect ADDRESS [TOKEN]
    timeout MILLISECONDS
    empty ROWS COLS
    map ROWS COLS COST...                   in board order, with 0 for a blocked square
    starts NUMBER..., targets NUMBER...

These make a call: `moves`, `field`, `costs`, `tour`, `reach`, and

    batch IS_TABLE KEEPS_GOOD_PAIRS         it prints `progress COUNT`, and `bad` in the form of `error`
    time                                    a batch's nanoseconds, and the sum of its answers
"""

import sys
import time

import numpy as np

import knight_solver as ks


def report(kind, error, cols=1):
    index = -1 if error.index is None else error.index
    index = index[0] * cols + index[1] if isinstance(index, tuple) else index
    text = f"{getattr(error, 'field', '')}|{getattr(error, 'limit', '')}|{error}"
    print(kind, error.code.value[0], index, text)


class Driver:
    seconds, targets = 60, ()

    def run(self, command, *words):
        if command == "connect":
            self.client = ks.Client(words[0], token=words[1] if words[1:] else None)
            return []
        given = np.array(words, np.int64)
        match command:
            case "timeout":
                self.seconds = given[0] / 1000
            case "empty":
                self.board = ks.Board(*given)
            case "map":
                costs = given[2:].reshape(given[:2])
                self.board = ks.Board.from_map(costs == 0, costs=costs)
            case "starts" | "targets":
                setattr(self, command, given.reshape(-1, 2))
            case _:
                return self.ask(self.client.with_options(timeout=self.seconds), command, given)
        return []

    def ask(self, client, command, given):
        board, starts, targets = self.board, self.starts, self.targets
        match command:
            case "moves":
                return [client.min_moves(board, starts[0], targets[0])]
            case "batch":
                size = len(starts) * len(targets) if given[0] else max(len(starts), len(targets))
                return (client.min_moves_table if given[0] else client.min_moves_batch)(
                    *(board, starts, targets),
                    progress=lambda share: share and print("progress", round(share * size)),
                    on_error=(lambda bad: report("bad", bad, len(targets))) if given[1] else None,
                )
            case "time":
                began = time.perf_counter_ns()
                moves = client.min_moves_batch(board, starts, targets)
                return [time.perf_counter_ns() - began, moves.sum()]
            case "field":
                return client.distance_field(board, starts[0])
            case "costs":
                return client.cost_field(board, starts=starts).costs
            case "tour":
                return client.find_tour(board, start=starts[0]).squares
            case "reach":
                return client.reach(board, starts).squares


if __name__ == "__main__":
    sys.stdout.reconfigure(line_buffering=True)
    driver = Driver()
    for line in sys.stdin:
        try:
            print("ok", " ".join(map(str, np.ravel(driver.run(*line.split())).tolist())))
        except ks.KnightError as error:
            report("error", error, len(driver.targets))
        except ValueError as error:
            print("refused", error)

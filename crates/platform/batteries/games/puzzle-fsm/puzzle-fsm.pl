%% Battery: puzzle-fsm v1.0.0
%% Title: Puzzles
%% Requires: (nothing)
%% Tags: puzzles, hints
%% Description: Puzzles as states and moves, with solutions and hints.

battery_module('puzzle-fsm', '1.0.0', auto).

battery_export('puzzle-fsm', 'can_transition/3',
    'can_transition(Puzzle, Move, Next) — a move from the current state whose items are at hand.').
battery_export('puzzle-fsm', 'puzzle_solved/1',
    'puzzle_solved(Puzzle) — the current state is a solving one.').
battery_export('puzzle-fsm', 'valid_sequence/2',
    'valid_sequence(Puzzle, Moves) — the moves lead from the initial state to a solving one; with Moves unbound, a \
shortest such list.').
battery_export('puzzle-fsm', 'hint_for/2',
    'hint_for(Puzzle, Move) — the first move of a shortest solution from the current state; fails if there is none, \
so it never leads into a dead end.').
battery_export('puzzle-fsm', 'blocked_by/2',
    'blocked_by(Puzzle, Reason) — already_solved; or, when no move is open, each missing_item(Item), or no_moves.').

battery_input('puzzle-fsm', puzzle, attribute(initial_state), atom, required, 'Where it starts.').
battery_input('puzzle-fsm', puzzle, attribute(current_state), atom, optional, 'By default, the initial state.').
battery_input('puzzle-fsm', puzzle, attribute(solve_state), atom, optional, 'Repeatable: a state that solves it.').
battery_input('puzzle-fsm', puzzle, relation(solve_state), atom, optional, 'The same, as a relation.').
battery_input('puzzle-fsm', puzzle, relation(player_has), atom, optional, 'An item at hand.').
battery_input('puzzle-fsm', puzzle, attribute(player), atom, optional, 'Whose has_item facts are also at hand.').
battery_input('puzzle-fsm', state, relation(move), ref(move), optional, 'A move from this state.').
battery_input('puzzle-fsm', move, attribute(leads_to), atom, required, 'The next state.').
battery_input('puzzle-fsm', move, attribute(requires_item), atom, optional, 'Repeatable; all are needed.').

can_transition(Puzzle, Move, Next) :-
    puzzle_state(Puzzle, State),
    puzzle_step(Puzzle, State, Move, Next).

puzzle_state(Puzzle, State) :- core_newest(Puzzle, current_state, State).
puzzle_state(Puzzle, State) :-
    core_newest(Puzzle, initial_state, State),
    \+ attribute(Puzzle, current_state, _).

puzzle_step(Puzzle, State, Move, Next) :-
    core_related(State, move, Move),
    \+ puzzle_lacks(Puzzle, Move, _),
    core_newest(Move, leads_to, Next).

puzzle_lacks(Puzzle, Move, Item) :-
    attribute(Move, requires_item, Item),
    \+ relation(Puzzle, player_has, Item),
    \+ ( core_newest(Puzzle, player, Player), relation(Player, has_item, Item) ).

puzzle_goal(Puzzle, State) :-
    once(( attribute(Puzzle, solve_state, State) ; relation(Puzzle, solve_state, State) )).

puzzle_solved(Puzzle) :- puzzle_state(Puzzle, State), puzzle_goal(Puzzle, State).

valid_sequence(Puzzle, Moves) :-
    core_newest(Puzzle, initial_state, Start),
    (   var(Moves)
    ->  puzzle_solution(Puzzle, Start, Moves)
    ;   foldl(puzzle_play(Puzzle), Moves, Start, End),
        puzzle_goal(Puzzle, End)
    ).

puzzle_play(Puzzle, Move, State, Next) :- puzzle_step(Puzzle, State, Move, Next).

puzzle_solution(Puzzle, Start, Moves) :-
    core_routes(puzzle_step(Puzzle), Start, Routes),
    once(( member(End-Backwards, Routes), puzzle_goal(Puzzle, End) )),
    reverse(Backwards, Moves).

hint_for(Puzzle, Move) :- puzzle_state(Puzzle, State), puzzle_solution(Puzzle, State, [Move|_]).

blocked_by(Puzzle, Reason) :-
    puzzle_state(Puzzle, State),
    (   puzzle_goal(Puzzle, State)
    ->  Reason = already_solved
    ;   puzzle_step(Puzzle, State, _, _)
    ->  fail
    ;   setof(Item, Move^(relation(State, move, Move), puzzle_lacks(Puzzle, Move, Item)), Items)
    ->  member(Missing, Items),
        Reason = missing_item(Missing)
    ;   Reason = no_moves
    ).

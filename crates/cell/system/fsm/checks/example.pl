% State machines: a worked example. Each goal is followed by what holds of its answer.

attribute(order, current_state, paid).
relation(order, has_state, new).
relation(order, has_state, paid).
relation(order, has_state, shipped).
relation(order, has_state, lost).
attribute(new, state_type, initial).
attribute(shipped, state_type, terminal).
relation(new, transitions_to, paid).
attribute(new, on, pay).
relation(paid, transitions_to, shipped).
attribute(paid_shipped, on, ship).
relation(paid, transitions_to, lost).
attribute(paid_lost, on, lose).

example(fsm_shortest_path(order, new, shipped, Path),
        Path == [new, paid, shipped]).

example(fsm_validate(order, Issues),
        Issues == [dead_state(lost)]).

% A guard who can be bribed. Each goal is followed by what holds of its answer.

attribute(gate, line, 'Halt!').
attribute(bribe, requires_gold, 10).
attribute(bribe, leads_to, inside).
attribute(ana, gold, 10).
relation(gate, has_choice, bribe).
relation(gate, has_choice, leave).

example(npc_says(guard, ana, gate, X),
        X == 'Halt!').

example(player_choices(guard, ana, gate, X),
        X == [bribe, leave]).

example(choice_leads_to(gate, bribe, X),
        X == inside).

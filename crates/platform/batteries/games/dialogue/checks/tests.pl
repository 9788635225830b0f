% Dialogue: tests of every export.

test('memory and mood pick the line') :-
    with([attribute(t, line, hello), attribute(t, line_repeat, again), attribute(t, line_hostile, begone),
          relation(n_p, discussed, t), attribute(n, always_hostile, true)],
         ( all(X, npc_remembers(n, p, X), [t]),
           all(X, npc_says(n, p, t, X), [again]),
           all(X, npc_says(n, q, t, X), [begone]),
           \+ npc_says(n, p, t, hello),
           \+ npc_says(n, p, silence, _) )).

test('a dialogue ends when only farewells are open') :-
    with([relation(t, has_choice, bye), attribute(bye, ends_dialogue, true), relation(t, has_choice, show),
          attribute(show, requires_item, seal), relation(q, has_item, seal)],
         ( dialogue_complete(n, p, t),
           \+ dialogue_complete(n, q, t) )).

test('an unnamed subject is an error, not a mixture of all') :-
    throws(npc_says(_, x, x, _), instantiation_error),
    throws(player_choices(_, _, x, _), instantiation_error).

test('a guard who can be bribed') :-
    with([attribute(gate, line, 'Halt!'), relation(gate, has_choice, bribe), relation(gate, has_choice, leave),
          attribute(bribe, requires_gold, 10), attribute(bribe, leads_to, inside), attribute(ana, gold, 10)],
         ( all(X, npc_says(guard, ana, gate, X), ['Halt!']),
           all(X, player_choices(guard, ana, gate, X), [[bribe, leave]]),
           all(X, choice_leads_to(gate, bribe, X), [inside]) )).

% NPC state: tests of every export.

test('nobody is both friendly and hostile') :-
    with([attribute(n_p, score, 90), attribute(n_p, score, -25), attribute(m_p, score, 90),
          attribute(m, always_hostile, true)],
         ( all(X, relationship_level(n, p, X), [-25]),
           npc_hostile(n, p),
           npc_hostile(m, p),
           \+ npc_friendly(m, p),
           \+ npc_hostile(n, stranger),
           \+ npc_friendly(n, stranger) )).

test('a topic needs all that it requires') :-
    with([relation(n, has_dialogue, t), attribute(t, requires_friendly, true), attribute(t, requires_quest, q),
          attribute(t, requires_item, i), attribute(n, always_friendly, true), relation(p, completed_quest, q)],
         ( \+ dialogue_available(n, p, t),
           with([relation(p, has_item, i)], dialogue_available(n, p, t)) )).

test('an unnamed subject is an error, not a mixture of all') :-
    throws(dialogue_available(_, _, _), instantiation_error).

test('a smith who likes Ana') :-
    with([attribute(smith_ana, score, 30), attribute(smith, faction, guild), relation(smith, has_dialogue, wares),
          relation(smith, has_dialogue, secret), attribute(secret, requires_relationship, 50)],
         ( npc_friendly(smith, ana),
           all(X, dialogue_available(smith, ana, X), [wares]),
           all(X, faction_member(smith, X), [guild]) )).

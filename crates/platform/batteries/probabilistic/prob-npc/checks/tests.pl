% Trust: tests of every export.

attribute(clerk, faction, guild).
relation(clerk, knows_topic, hours).
relation(clerk, knows_topic, vault).
relation(clerk, knows_topic, vault).
attribute(vault, sensitivity, secret).
relation(clerk, can_assist, escort).
attribute(escort, assistance_cost, high).

test('disposition follows the relationship, within 0 and 1') :-
    all(P, ( member(S, [-300, -50, 0, 50, 300]),
             with([attribute(clerk_ana, score, S)], disposition_probability(clerk, ana, P)) ),
        [0.0, 0.25, 0.5, 0.75, 1.0]).

test('a stranger has an even chance and the usual price') :-
    all(P, trust_probability(clerk, ana, P), [0.5]),
    npc_price_modifier(hermit, ana, 1.0).

test('standing moves trust, but not disposition') :-
    with([attribute(ana_guild, score, 21000)],
        ( trust_probability(clerk, ana, 0.9), disposition_probability(clerk, ana, 0.5) )),
    with([attribute(ana_guild, score, -9000), attribute(clerk_ana, score, -50)], trust_probability(clerk, ana, 0.0)).

test('a fixed attitude ignores standing') :-
    with([attribute(clerk, always_hostile, true), attribute(ana_guild, score, 21000)],
        ( trust_probability(clerk, ana, 0.0), npc_price_modifier(clerk, ana, 1.25) )),
    with([attribute(clerk, always_friendly, true), attribute(ana_guild, score, -9000)],
        npc_price_modifier(clerk, ana, 0.75)).

test('a sensitive topic is shared less, and an unknown one never') :-
    all(T-P, probability(will_share_info(clerk, ana, T), P), [hours-0.5, vault-0.125]),
    probability(will_share_info(clerk, ana, dragons), 0.0).

test('sharing and help have trust as their one cause') :-
    probability(will_assist(clerk, ana, escort), 0.25),
    probability(( will_assist(clerk, ana, escort), will_share_info(clerk, ana, hours) ), 0.25),
    probability(will_assist(clerk, ana, escort), \+ npc_trusts(clerk, ana), 0.0).

test('bad input is named') :-
    with([attribute(hours, sensitivity, odd)],
        throws(probability(will_share_info(clerk, ana, hours), _), domain_error(sensitivity, odd))),
    throws(trust_probability(_, ana, _), instantiation_error).

test('weighted predicates refuse a plain call') :-
    throws(npc_trusts(clerk, ana), permission_error(call, weighted_predicate, _)),
    throws(will_share_info(clerk, ana, hours), permission_error(call, weighted_predicate, _)),
    throws(will_assist(clerk, ana, escort), permission_error(call, weighted_predicate, _)).

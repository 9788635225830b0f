%% Battery: prob-npc v1.0.0
%% Title: Trust
%% Requires: prob-core-iso, npc-state, faction
%% Tags: games, probability, npc, trust
%% Description: The chance that a character trusts a player, shares what it knows, or helps.

battery_module('prob-npc', '1.0.0', auto).

battery_export('prob-npc', 'disposition_probability/3',
    'disposition_probability(NPC, Player, P) — personal goodwill: 0.5 at a relationship_level/3 of 0, 0 at -100 and 1 at \
100. It is 1.0 for one who is always friendly and 0.0 for one who is always hostile. NPC and Player must be bound.').
battery_export('prob-npc', 'trust_probability/3',
    'trust_probability(NPC, Player, P) — the disposition, moved by the player''s standing with the NPC''s faction: hostile \
-0.4, unfriendly -0.2, friendly 0.1, honored 0.2, revered 0.3, exalted 0.4. Standing never moves one who is always friendly or hostile.').
battery_export('prob-npc', 'npc_price_modifier/3',
    'npc_price_modifier(NPC, Player, Factor) — from 1.25 with no trust to 0.75 with full trust.').
battery_export('prob-npc', 'npc_trusts/2',
    'npc_trusts(NPC, Player) — weighted by trust_probability/3. It is the cause that all sharing and help have in common.').
battery_export('prob-npc', 'will_share_info/3',
    'will_share_info(NPC, Player, Topic) — weighted: the NPC knows the topic, trusts the player and is willing. Ask with \
probability/2, since psuccess/2 follows no chain of causes.').
battery_export('prob-npc', 'will_assist/3',
    'will_assist(NPC, Player, Task) — weighted: the NPC can do the task, trusts the player and is willing. Ask with probability/2.').

battery_input('prob-npc', npc, attribute(faction), atom, optional, 'Whose opinion of the player it shares.').
battery_input('prob-npc', npc, relation(knows_topic), ref(topic), optional, 'One fact for each topic.').
battery_input('prob-npc', npc, relation(can_assist), ref(task), optional, 'One fact for each task.').
battery_input('prob-npc', topic, attribute(sensitivity), enum([low, medium, high, secret]), default(low),
    'One who trusts is willing with a chance of 1, 0.75, 0.5 or 0.25.').
battery_input('prob-npc', task, attribute(assistance_cost), enum([low, medium, high]), default(low),
    'One who trusts is willing with a chance of 1, 0.75 or 0.5.').

prob_rule(npc_trusts(NPC, Player), P) :- trust_probability(NPC, Player, P).
prob_rule(will_share_info(NPC, Player, Topic), P) :-
    relation(NPC, knows_topic, Topic),
    trust_willingness(Topic, sensitivity, P),
    npc_trusts(NPC, Player).
prob_rule(will_assist(NPC, Player, Task), P) :-
    relation(NPC, can_assist, Task),
    trust_willingness(Task, assistance_cost, P),
    npc_trusts(NPC, Player).

npc_trusts(NPC, Player) :- prob_plain_call(npc_trusts(NPC, Player)).

will_share_info(NPC, Player, Topic) :- prob_plain_call(will_share_info(NPC, Player, Topic)).

will_assist(NPC, Player, Task) :- prob_plain_call(will_assist(NPC, Player, Task)).

disposition_probability(NPC, Player, P) :-
    ( ground(NPC-Player) -> true ; throw(error(instantiation_error, disposition_probability/3)) ),
    (   trust_fixed(NPC, Fixed)
    ->  P = Fixed
    ;   relationship_level(NPC, Player, Level),
        Goodwill is (100 + Level) / 200.0,
        core_clamp(Goodwill, 0.0, 1.0, P)
    ).

trust_probability(NPC, Player, P) :-
    disposition_probability(NPC, Player, Goodwill),
    (   \+ trust_fixed(NPC, _),
        core_newest(NPC, faction, Faction),
        faction_standing(Player, Faction, Standing),
        trust_shift(Standing, Shift)
    ->  Trust is Goodwill + Shift,
        core_clamp(Trust, 0.0, 1.0, P)
    ;   P = Goodwill
    ).

npc_price_modifier(NPC, Player, Factor) :-
    trust_probability(NPC, Player, P),
    Factor is 1.25 - P / 2.

trust_fixed(NPC, 0.0) :- core_newest(NPC, always_hostile, true).
trust_fixed(NPC, 1.0) :- core_newest(NPC, always_friendly, true).

trust_shift(hostile, -0.4).
trust_shift(unfriendly, -0.2).
trust_shift(friendly, 0.1).
trust_shift(honored, 0.2).
trust_shift(revered, 0.3).
trust_shift(exalted, 0.4).

trust_willingness(Subject, Name, P) :-
    core_newest(Subject, Name, low, Level),
    (   memberchk(Level-Known, [low-1.0, medium-0.75, high-0.5, secret-0.25])
    ->  P = Known
    ;   throw(error(domain_error(Name, Level), attribute(Subject, Name, Level)))
    ).

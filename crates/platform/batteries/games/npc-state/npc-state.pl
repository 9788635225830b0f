%% Battery: npc-state v1.0.0
%% Title: NPC state
%% Requires: (nothing)
%% Tags: npc, disposition
%% Description: How a character feels about a player, and what it will talk about.

battery_module('npc-state', '1.0.0', auto).

battery_export('npc-state', 'npc_friendly/2',
    'npc_friendly(NPC, Player) — always_friendly, or the score is at least friendly_threshold; always_hostile \
overrules both.').
battery_export('npc-state', 'npc_hostile/2',
    'npc_hostile(NPC, Player) — always_hostile, or the score is at most hostile_threshold and it is not \
always_friendly.').
battery_export('npc-state', 'dialogue_available/3',
    'dialogue_available(NPC, Player, Topic) — the player meets all that the topic requires.').
battery_export('npc-state', 'faction_member/2',
    'faction_member(Entity, Faction) — its faction now.').
battery_export('npc-state', 'relationship_level/3',
    'relationship_level(NPC, Player, Score) — the newest score.').

battery_input('npc-state', npc_player, attribute(score), number, default(0), 'On the subject <npc>_<player>.').
battery_input('npc-state', fixed(relationship), attribute(friendly_threshold), number, default(25),
    'The score at which the feeling starts.').
battery_input('npc-state', fixed(relationship), attribute(hostile_threshold), number, default(-25),
    'The score at which the feeling starts.').
battery_input('npc-state', npc, attribute(always_friendly), bool, default(false), 'Overrules the score.').
battery_input('npc-state', npc, attribute(always_hostile), bool, default(false), 'Overrules the score.').
battery_input('npc-state', npc, attribute(faction), atom, optional, 'Its faction.').
battery_input('npc-state', npc, relation(has_dialogue), ref(topic), optional, 'A topic.').
battery_input('npc-state', topic, attribute(requires_friendly), bool, default(false), 'Only for friends.').
battery_input('npc-state', topic, attribute(requires_relationship), number, optional, 'The least score.').
battery_input('npc-state', topic, attribute(requires_quest), atom, optional, 'Repeatable; all are needed.').
battery_input('npc-state', topic, attribute(requires_item), atom, optional, 'Repeatable; all are needed.').
battery_input('npc-state', player, relation(completed_quest), atom, optional, 'Meets a topic''s requirement.').
battery_input('npc-state', player, relation(has_item), atom, optional, 'Meets a topic''s requirement.').

npc_friendly(NPC, Player) :- npc_attitude(NPC, Player, friendly).

npc_hostile(NPC, Player) :- npc_attitude(NPC, Player, hostile).

npc_attitude(NPC, Player, Attitude) :-
    relationship_level(NPC, Player, Score),
    (   core_newest(NPC, always_hostile, true)
    ->  Attitude = hostile
    ;   core_newest(NPC, always_friendly, true)
    ->  Attitude = friendly
    ;   core_newest(relationship, friendly_threshold, 25, High),
        Score >= High
    ->  Attitude = friendly
    ;   core_newest(relationship, hostile_threshold, -25, Low),
        Score =< Low
    ->  Attitude = hostile
    ;   Attitude = neutral
    ).

dialogue_available(NPC, Player, Topic) :-
    core_given([Player], dialogue_available/3),
    core_related(NPC, has_dialogue, Topic),
    \+ npc_withholds(NPC, Player, Topic).

npc_withholds(NPC, Player, Topic) :-
    core_newest(Topic, requires_friendly, true),
    \+ npc_friendly(NPC, Player).
npc_withholds(NPC, Player, Topic) :-
    core_newest(Topic, requires_relationship, Least),
    relationship_level(NPC, Player, Score),
    Score < Least.
npc_withholds(_, Player, Topic) :-
    attribute(Topic, requires_quest, Quest),
    \+ relation(Player, completed_quest, Quest).
npc_withholds(_, Player, Topic) :-
    attribute(Topic, requires_item, Item),
    \+ relation(Player, has_item, Item).

faction_member(Entity, Faction) :- core_newest(Entity, faction, Faction).

relationship_level(NPC, Player, Score) :-
    core_key([NPC, Player], Key),
    core_newest(Key, score, 0, Score).

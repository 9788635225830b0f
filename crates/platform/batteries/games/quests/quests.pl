%% Battery: quests v1.0.0
%% Title: Quests
%% Requires: (nothing)
%% Tags: quests, objectives
%% Description: Which quests are open, what blocks them, and what to do next.

battery_module(quests, '1.0.0', auto).

battery_export(quests, 'quest_available/2',
    'quest_available(Player, Quest) — it exists, is not started, and nothing blocks it.').
battery_export(quests, 'quest_in_progress/2',
    'quest_in_progress(Player, Quest) — its newest status is in_progress.').
battery_export(quests, 'quest_complete/2',
    'quest_complete(Player, Quest) — its newest status is complete.').
battery_export(quests, 'next_objective/3',
    'next_objective(Player, Quest, Objective) — the unfinished objective of lowest order, in a quest in progress.').
battery_export(quests, 'quest_blocked_by/3',
    'quest_blocked_by(Player, Quest, Reason) — each of ''already complete'', requires_quest(Q), requires_level(L) \
and requires_item(I) that applies.').
battery_export(quests, 'can_turn_in/2',
    'can_turn_in(Player, Quest) — it is in progress and no objective is left.').

battery_input(quests, fixed(world), relation(quest_exists), ref(quest), required, 'One fact for each quest.').
battery_input(quests, quest, attribute(requires_quest), atom, optional, 'Repeatable; all are needed.').
battery_input(quests, quest, attribute(requires_item), atom, optional, 'Repeatable; all are needed.').
battery_input(quests, quest, attribute(requires_level), integer, optional, 'The least level.').
battery_input(quests, player_quest, attribute(status), enum([in_progress, complete]), optional,
    'On the subject <player>_<quest>.').
battery_input(quests, objective, attribute(quest), ref(quest), required, 'The quest that it belongs to.').
battery_input(quests, objective, attribute(order), number, default(0), 'Lowest first.').
battery_input(quests, player_objective, attribute(complete), bool, default(false),
    'On the subject <player>_<objective>.').
battery_input(quests, player, attribute(level), integer, default(1), 'Its level.').
battery_input(quests, player, relation(has_item), atom, optional, 'An item held.').

quest_available(Player, Quest) :-
    core_related(world, quest_exists, Quest),
    \+ quest_in_progress(Player, Quest),
    \+ quest_blocked_by(Player, Quest, _).

quest_in_progress(Player, Quest) :- quest_status(Player, Quest, in_progress).

quest_complete(Player, Quest) :- quest_status(Player, Quest, complete).

quest_status(Player, Quest, Status) :-
    ( var(Quest) -> core_related(world, quest_exists, Quest) ; true ),
    core_key([Player, Quest], Key),
    core_newest(Key, status, Status).

next_objective(Player, Quest, Objective) :-
    quest_in_progress(Player, Quest),
    findall(Order-Open, ( quest_open_objective(Player, Quest, Open), core_newest(Open, order, 0, Order) ), Pairs),
    core_argmin(Pairs, Objective).

quest_open_objective(Player, Quest, Objective) :-
    attribute(Objective, quest, Quest),
    core_key([Player, Objective], Key),
    \+ core_newest(Key, complete, true).

quest_blocked_by(Player, Quest, 'already complete') :- quest_complete(Player, Quest).
quest_blocked_by(Player, Quest, requires_quest(Earlier)) :-
    attribute(Quest, requires_quest, Earlier),
    \+ quest_complete(Player, Earlier).
quest_blocked_by(Player, Quest, requires_level(Least)) :-
    core_newest(Quest, requires_level, Least),
    core_newest(Player, level, 1, Level),
    Level < Least.
quest_blocked_by(Player, Quest, requires_item(Item)) :-
    attribute(Quest, requires_item, Item),
    \+ relation(Player, has_item, Item).

can_turn_in(Player, Quest) :-
    quest_in_progress(Player, Quest),
    \+ quest_open_objective(Player, Quest, _).

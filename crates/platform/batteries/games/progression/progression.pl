%% Battery: progression v1.0.0
%% Title: Progression
%% Requires: (nothing)
%% Tags: levels, experience, unlocks
%% Description: Levels from experience, stats by level, unlocks and prestige.

battery_module(progression, '1.0.0', auto).

battery_export(progression, 'level_for_xp/2',
    'level_for_xp(XP, Level) — the level that XP reaches, from 1 to max_level. Level 2 costs base_xp, and each next \
one increment more, or multiplier times as much.').
battery_export(progression, 'xp_to_next_level/2',
    'xp_to_next_level(Player, Needed) — the experience still to earn; 0 at max_level.').
battery_export(progression, 'stat_at_level/3',
    'stat_at_level(Stat, Level, Value) — the value stated for that level, else base_value grown for each level after \
the first.').
battery_export(progression, 'unlock_available/2',
    'unlock_available(Player, Unlock) — the player has the level and the class that it needs.').
battery_export(progression, 'can_prestige/1',
    'can_prestige(Player) — it meets all that prestige requires: max_level, if nothing is stated.').

battery_input(progression, fixed(xp_curve), attribute(type), enum([linear, exponential]), default(linear),
    'How the cost of a level grows.').
battery_input(progression, fixed(xp_curve), attribute(base_xp), number, default(100), 'Shapes the curve.').
battery_input(progression, fixed(xp_curve), attribute(increment), number, default(50), 'Shapes the curve.').
battery_input(progression, fixed(xp_curve), attribute(multiplier), number, default(1.5), 'Shapes the curve.').
battery_input(progression, fixed(xp_curve), attribute(max_level), number, default(100), 'Shapes the curve.').
battery_input(progression, level, attribute(xp_required), number, optional,
    'On the subject level_<n>: the total for that level, in place of the curve''s.').
battery_input(progression, player, attribute(xp), number, default(0), 'All that it has earned.').
battery_input(progression, player, attribute(level), integer, optional, 'By default, the level of its xp.').
battery_input(progression, player, attribute(class), atom, optional, 'Its class.').
battery_input(progression, stat, attribute(base_value), number, default(0),
    'The value at level 1, and its linear or exponential growth.').
battery_input(progression, stat, attribute(per_level), number, default(0),
    'The value at level 1, and its linear or exponential growth.').
battery_input(progression, stat, attribute(multiplier), number, default(1),
    'The value at level 1, and its linear or exponential growth.').
battery_input(progression, stat, attribute(scale), enum([linear, exponential]), default(linear), 'How it grows.').
battery_input(progression, stat, attribute('level_<n>'), number, optional, 'The value at one level.').
battery_input(progression, unlock, attribute(unlock_at_level), integer, optional, 'The least level.').
battery_input(progression, unlock, attribute(requires_level), integer, optional, 'The least level.').
battery_input(progression, unlock, attribute(unlock_requires_class), atom, optional, 'A class that may have it.').
battery_input(progression, unlock, attribute(requires_class), atom, optional, 'A class that may have it.').
battery_input(progression, fixed(prestige), attribute(requires_max_level), bool, default(false), 'Needs max_level.').
battery_input(progression, fixed(prestige), attribute(requires_level), integer, optional, 'The least level.').
battery_input(progression, fixed(prestige), attribute(requires_quest), atom, optional,
    'A quest that is complete: by completed_quest, or by the status of <player>_<quest>.').

level_for_xp(XP, Level) :- progression_climb(XP, 1, 0, Level, _).

xp_to_next_level(Player, Needed) :-
    core_given([Player], xp_to_next_level/2),
    core_newest(Player, xp, 0, XP),
    progression_climb(XP, 1, 0, _, Needed).

% Total is the experience at which Current began.
progression_climb(XP, Current, Total, Level, Needed) :-
    core_newest(xp_curve, max_level, 100, Top),
    (   Current >= Top
    ->  Level = Current,
        Needed = 0
    ;   progression_next_total(Current, Total, Goal),
        progression_reach(XP, Current, Goal, Level, Needed)
    ).

progression_reach(XP, Current, Goal, Level, Needed) :-
    (   XP < Goal
    ->  Level = Current,
        Needed is Goal - XP
    ;   Next is Current + 1,
        progression_climb(XP, Next, Goal, Level, Needed)
    ).

progression_next_total(Current, Total, Goal) :-
    Next is Current + 1,
    core_key([level, Next], Key),
    core_newest(xp_curve, base_xp, 100, Base),
    (   core_newest(Key, xp_required, Stated)
    ->  Goal = Stated
    ;   core_newest(xp_curve, type, exponential)
    ->  core_newest(xp_curve, multiplier, 1.5, Multiplier),
        Goal is Total + round(Base * float(Multiplier) ** ( Current - 1 ))
    ;   core_newest(xp_curve, increment, 50, Increment),
        Goal is Total + Base + Increment * ( Current - 1 )
    ).

stat_at_level(Stat, Level, Value) :-
    core_given([Stat, Level], stat_at_level/3),
    core_key([level, Level], Key),
    (   core_newest(Stat, Key, Stated)
    ->  Value = Stated
    ;   once(( attribute(Stat, base_value, _) ; attribute(Stat, per_level, _) )),
        core_newest(Stat, base_value, 0, Base),
        progression_grown(Stat, Base, Level, Value)
    ).

progression_grown(Stat, Base, Level, Value) :-
    (   core_newest(Stat, scale, exponential)
    ->  core_newest(Stat, multiplier, 1, Multiplier),
        Value is round(Base * float(Multiplier) ** ( Level - 1 ))
    ;   core_newest(Stat, per_level, 0, Gain),
        Value is Base + Gain * ( Level - 1 )
    ).

progression_level(Player, Level) :-
    (   core_newest(Player, level, Stated)
    ->  Level = Stated
    ;   core_newest(Player, xp, 0, XP),
        level_for_xp(XP, Level)
    ).

unlock_available(Player, Unlock) :-
    core_given([Player], unlock_available/2),
    progression_level(Player, Level),
    setof(Unlock, progression_unlock(Unlock), Unlocks),
    member(Unlock, Unlocks),
    \+ ( member(Name, [unlock_at_level, requires_level]), core_newest(Unlock, Name, Least), Level < Least ),
    (   progression_class(Unlock, _)
    ->  core_newest(Player, class, Class),
        once(progression_class(Unlock, Class))
    ;   true
    ).

progression_unlock(Unlock) :-
    member(Name, [unlock_at_level, requires_level, unlock_requires_class, requires_class]),
    attribute(Unlock, Name, _),
    Unlock \== prestige.

progression_class(Unlock, Class) :- attribute(Unlock, unlock_requires_class, Class).
progression_class(Unlock, Class) :- attribute(Unlock, requires_class, Class).

can_prestige(Player) :-
    core_given([Player], can_prestige/1),
    progression_level(Player, Level),
    \+ ( progression_prestige_level(Least), Level < Least ),
    \+ ( attribute(prestige, requires_quest, Quest),
         \+ relation(Player, completed_quest, Quest),
         core_key([Player, Quest], Key),
         \+ core_newest(Key, status, complete) ).

progression_prestige_level(Least) :- core_newest(prestige, requires_level, Least).
progression_prestige_level(Least) :-
    (   core_newest(prestige, requires_max_level, Needed)
    ->  Needed == true
    ;   \+ attribute(prestige, requires_level, _),
        \+ attribute(prestige, requires_quest, _)
    ),
    core_newest(xp_curve, max_level, 100, Least).

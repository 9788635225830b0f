%% Battery: ai-director v1.0.0
%% Title: Director
%% Requires: (nothing)
%% Tags: pacing, spawns, difficulty
%% Description: Pacing, difficulty, spawns and events, from the threat in a zone.

battery_module('ai-director', '1.0.0', auto).

battery_export('ai-director', 'spawn_eligible/2',
    'spawn_eligible(Enemy, Zone) — the threat is within the enemy''s bounds, and the zone is one of its own if it \
names any.').
battery_export('ai-director', 'difficulty_modifier/2',
    'difficulty_modifier(Zone, Modifier) — the modifier of the zone''s pacing state.').
battery_export('ai-director', 'pacing_state/2',
    'pacing_state(Zone, State) — recovery, calm, building, tense or peak.').
battery_export('ai-director', 'threat_level/2',
    'threat_level(Zone, Level) — the newest threat.').
battery_export('ai-director', 'director_event/2',
    'director_event(Zone, Event) — each event of the zone''s pacing state.').

battery_input('ai-director', zone, attribute(threat), number, default(0), 'How dangerous it is now.').
battery_input('ai-director', enemy, attribute(min_threat), number, optional, 'An inclusive bound.').
battery_input('ai-director', enemy, attribute(max_threat), number, optional, 'An inclusive bound.').
battery_input('ai-director', enemy, attribute(spawn_zone), ref(zone), optional, 'Repeatable: where it may appear.').
battery_input('ai-director', fixed(director), attribute(recovery_threshold), number, default(5),
    'Recovery lies below this, and calm from it.').
battery_input('ai-director', fixed(director), attribute(building_threshold), number, default(20),
    'Where the state starts.').
battery_input('ai-director', fixed(director), attribute(tense_threshold), number, default(50),
    'Where the state starts.').
battery_input('ai-director', fixed(director), attribute(peak_threshold), number, default(80),
    'Where the state starts.').
battery_input('ai-director', fixed(director), attribute(recovery_modifier), number, default(0.5),
    'The difficulty in that state.').
battery_input('ai-director', fixed(director), attribute(calm_modifier), number, default(0.7),
    'The difficulty in that state.').
battery_input('ai-director', fixed(director), attribute(building_modifier), number, default(1.0),
    'The difficulty in that state.').
battery_input('ai-director', fixed(director), attribute(tense_modifier), number, default(1.3),
    'The difficulty in that state.').
battery_input('ai-director', fixed(director), attribute(peak_modifier), number, default(1.6),
    'The difficulty in that state.').
battery_input('ai-director', fixed(director), attribute('<state>_event'), atom, optional,
    'Repeatable: an event of that state.').

threat_level(Zone, Level) :-
    (   var(Zone)
    ->  core_newest(Zone, threat, Level)
    ;   core_newest(Zone, threat, 0, Level)
    ).

pacing_state(Zone, State) :-
    threat_level(Zone, Threat),
    (   director_band(Band, Setting, Default),
        core_newest(director, Setting, Default, Least),
        Threat >= Least
    ->  State = Band
    ;   State = recovery
    ).

director_band(peak, peak_threshold, 80).
director_band(tense, tense_threshold, 50).
director_band(building, building_threshold, 20).
director_band(calm, recovery_threshold, 5).

difficulty_modifier(Zone, Modifier) :-
    pacing_state(Zone, State),
    memberchk(State-Default, [recovery-0.5, calm-0.7, building-1.0, tense-1.3, peak-1.6]),
    core_key([State, modifier], Key),
    core_newest(director, Key, Default, Modifier).

director_event(Zone, Event) :-
    pacing_state(Zone, State),
    core_key([State, event], Key),
    attribute(director, Key, Event).

spawn_eligible(Enemy, Zone) :-
    (   var(Enemy)
    ->  setof(Known, director_enemy(Known), Enemies),
        member(Enemy, Enemies)
    ;   true
    ),
    threat_level(Zone, Threat),
    core_newest(Enemy, min_threat, Threat, Least),
    core_newest(Enemy, max_threat, Threat, Most),
    Least =< Threat,
    Threat =< Most,
    (   attribute(Enemy, spawn_zone, _)
    ->  once(attribute(Enemy, spawn_zone, Zone))
    ;   true
    ).

director_enemy(Enemy) :-
    member(Name, [min_threat, max_threat, spawn_zone]),
    attribute(Enemy, Name, _).

%% Battery: d20-xp v1.0.0
%% Title: Encounter difficulty
%% Requires: (nothing)
%% Tags: d20, encounters, experience
%% Description: Experience by challenge rating, and how hard an encounter is for a party. The thresholds and
%%   multipliers are the customary fifth-edition ones, which the SRD does not contain.

% This work includes material taken from the System Reference Document 5.1 ("SRD 5.1") by Wizards of the Coast LLC and
% available at https://dnd.wizards.com/resources/systems-reference-document. The SRD 5.1 is licensed under the
% Creative Commons Attribution 4.0 International License available at
% https://creativecommons.org/licenses/by/4.0/legalcode. The material has been restated as Prolog rules.

battery_module('d20-xp', '1.0.0', auto).

battery_export('d20-xp', 'xp_for_cr/2',
    'xp_for_cr(CR, XP) — for CR 0 to 30; a fraction may be written 0.25, 1/4 or ''1/4''.').
battery_export('d20-xp', 'encounter_threshold/3',
    'encounter_threshold(Level, Difficulty, XPEach) — what one character of Level finds easy, medium, hard or \
deadly.').
battery_export('d20-xp', 'xp_multiplier/2',
    'xp_multiplier(Count, Multiplier) — for Count monsters against three to five characters.').
battery_export('d20-xp', 'adjusted_xp/3',
    'adjusted_xp(XPs, Total, Multiplier) — the sum of XPs times the multiplier for their number, rounded.').
battery_export('d20-xp', 'encounter_difficulty/4',
    'encounter_difficulty(Level, Size, XPs, Difficulty) — trivial, easy, medium, hard or deadly. The multiplier is \
one step higher for a party under three, one lower for six or more.').
battery_export('d20-xp', 'party_encounter_difficulty/4',
    'party_encounter_difficulty(Level, Size, Monsters, Difficulty) — the same for named monsters, such as those of \
d20-monsters; one with neither xp nor cr is an existence error.').

battery_input('d20-xp', monster, attribute(xp), integer, optional, 'The experience that it is worth.').
battery_input('d20-xp', monster, attribute(cr), number, optional, 'Gives its experience when it has no xp.').

xp_for_cr(CR, XP) :-
    (   var(CR)
    ->  d20_cr_xp(CR, XP)
    ;   d20_cr_number(CR, Number),
        d20_cr_xp(Listed, Found),
        Listed =:= Number
    ->  XP = Found
    ).

d20_cr_number(CR, CR) :- number(CR).
d20_cr_number(Top/Bottom, Number) :- Number is float(Top) / Bottom.
d20_cr_number('1/8', 0.125).
d20_cr_number('1/4', 0.25).
d20_cr_number('1/2', 0.5).

d20_cr_xp(0, 10).
d20_cr_xp(0.125, 25).
d20_cr_xp(0.25, 50).
d20_cr_xp(0.5, 100).
d20_cr_xp(1, 200).
d20_cr_xp(2, 450).
d20_cr_xp(3, 700).
d20_cr_xp(4, 1100).
d20_cr_xp(5, 1800).
d20_cr_xp(6, 2300).
d20_cr_xp(7, 2900).
d20_cr_xp(8, 3900).
d20_cr_xp(9, 5000).
d20_cr_xp(10, 5900).
d20_cr_xp(11, 7200).
d20_cr_xp(12, 8400).
d20_cr_xp(13, 10000).
d20_cr_xp(14, 11500).
d20_cr_xp(15, 13000).
d20_cr_xp(16, 15000).
d20_cr_xp(17, 18000).
d20_cr_xp(18, 20000).
d20_cr_xp(19, 22000).
d20_cr_xp(20, 25000).
d20_cr_xp(21, 33000).
d20_cr_xp(22, 41000).
d20_cr_xp(23, 50000).
d20_cr_xp(24, 62000).
d20_cr_xp(25, 75000).
d20_cr_xp(26, 90000).
d20_cr_xp(27, 105000).
d20_cr_xp(28, 120000).
d20_cr_xp(29, 135000).
d20_cr_xp(30, 155000).

d20_thresholds(1, 25, 50, 75, 100).
d20_thresholds(2, 50, 100, 150, 200).
d20_thresholds(3, 75, 150, 225, 400).
d20_thresholds(4, 125, 250, 375, 500).
d20_thresholds(5, 250, 500, 750, 1100).
d20_thresholds(6, 300, 600, 900, 1400).
d20_thresholds(7, 350, 750, 1100, 1700).
d20_thresholds(8, 450, 900, 1400, 2100).
d20_thresholds(9, 550, 1100, 1600, 2400).
d20_thresholds(10, 600, 1200, 1900, 2800).
d20_thresholds(11, 800, 1600, 2400, 3600).
d20_thresholds(12, 1000, 2000, 3000, 4500).
d20_thresholds(13, 1100, 2200, 3400, 5100).
d20_thresholds(14, 1250, 2500, 3800, 5700).
d20_thresholds(15, 1400, 2800, 4300, 6400).
d20_thresholds(16, 1600, 3200, 4800, 7200).
d20_thresholds(17, 2000, 3900, 5900, 8800).
d20_thresholds(18, 2100, 4200, 6300, 9500).
d20_thresholds(19, 2400, 4900, 7300, 10900).
d20_thresholds(20, 2800, 5700, 8500, 12700).

encounter_threshold(Level, Difficulty, XPEach) :-
    d20_thresholds(Level, Easy, Medium, Hard, Deadly),
    member(Difficulty-XPEach, [easy-Easy, medium-Medium, hard-Hard, deadly-Deadly]).

xp_multiplier(Count, Multiplier) :- d20_multiplier(Count, 0, Multiplier).

d20_multiplier(Count, Shift, Multiplier) :-
    Count >= 0,
    once(( member(From-Step, [15-6, 11-5, 7-4, 3-3, 2-2, 0-1]), Count >= From )),
    Index is Step + Shift,
    nth0(Index, [0.5, 1.0, 1.5, 2.0, 2.5, 3.0, 4.0, 5.0], Multiplier).

adjusted_xp(XPs, Total, Multiplier) :- d20_adjusted_xp(XPs, 0, Total, Multiplier).

d20_adjusted_xp(XPs, Shift, Total, Multiplier) :-
    length(XPs, Count),
    d20_multiplier(Count, Shift, Multiplier),
    sum_list(XPs, Sum),
    Total is round(Sum * Multiplier).

encounter_difficulty(Level, Size, XPs, Difficulty) :-
    Size >= 1,
    d20_thresholds(Level, _, _, _, _),
    ( Size < 3 -> Shift = 1 ; Size > 5 -> Shift = -1 ; Shift = 0 ),
    d20_adjusted_xp(XPs, Shift, Total, _),
    findall(Band, ( encounter_threshold(Level, Band, Each), Total >= Each * Size ), Reached),
    core_last([trivial|Reached], Difficulty).

party_encounter_difficulty(Level, Size, Monsters, Difficulty) :-
    maplist(d20_worth, Monsters, XPs),
    encounter_difficulty(Level, Size, XPs, Difficulty).

d20_worth(Monster, XP) :-
    (   core_newest(Monster, xp, Stated)
    ->  XP = Stated
    ;   core_newest(Monster, cr, CR),
        xp_for_cr(CR, Rated)
    ->  XP = Rated
    ;   throw(error(existence_error(monster, Monster), party_encounter_difficulty/4))
    ).

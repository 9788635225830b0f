%% Battery: core v1.0.0
%% Title: Core
%% Requires: (nothing)
%% Tags: lists, dates, helpers
%% Description: Portable list helpers, and how every battery reads single values and dates.

:- use_module(library(assoc)).
:- use_module(library(lists)).

% Every battery adds to the manifests, and any file to the typed facts.
:- multifile(battery_module/3).
:- multifile(battery_export/3).
:- multifile(battery_input/6).
:- multifile(entity/1).
:- dynamic(entity/1).
:- discontiguous(entity/1).
:- multifile(attribute/3).
:- dynamic(attribute/3).
:- discontiguous(attribute/3).
:- multifile(relation/3).
:- dynamic(relation/3).
:- discontiguous(relation/3).
:- multifile(metric/3).
:- dynamic(metric/3).
:- discontiguous(metric/3).
:- multifile(tag/2).
:- dynamic(tag/2).
:- discontiguous(tag/2).

battery_module(core, '1.0.0', auto).

battery_export(core, 'core_newest/3',
    'core_newest(Subject, Name, Value) — the value of the attribute that was asserted last, once for each subject.').
battery_export(core, 'core_newest/4',
    'core_newest(Subject, Name, Default, Value) — the same for a given subject, or Default if it has none.').
battery_export(core, 'core_key/2',
    'core_key(Parts, Key) — atoms and numbers joined with underscores.').
battery_export(core, 'core_day/2',
    'core_day(Date, Days) — days since 1970-01-01, from such a count, a YYYYMMDD integer or ''YYYY-MM-DD''. Fails \
for anything else, and for a day that the calendar lacks.').
battery_export(core, 'core_today/1',
    'core_today(Days) — today as a count of days, from the attributes of the subject today. Fails if they are \
absent; no clock is read.').
battery_export(core, 'core_require_day/2',
    'core_require_day(Date, Days) — core_day/2, with an error for what is no date.').
battery_export(core, 'core_require_today/1',
    'core_require_today(Days) — core_today/1, with an error if today is not set.').
battery_export(core, 'core_max_list/2',
    'core_max_list(Numbers, Max) — the greatest. Fails on an empty list.').
battery_export(core, 'core_min_list/2',
    'core_min_list(Numbers, Min) — the least. Fails on an empty list.').
battery_export(core, 'core_mean/2',
    'core_mean(Numbers, Mean) — the average. Fails on an empty list.').
battery_export(core, 'core_median/2',
    'core_median(Numbers, Median) — the middle one, or the mean of the middle two. Fails on an empty list.').
battery_export(core, 'core_argmax/2',
    'core_argmax(Pairs, Value) — the Value of the Number-Value pair with the greatest number, the first if several.').
battery_export(core, 'core_argmin/2',
    'core_argmin(Pairs, Value) — the Value of the Number-Value pair with the least number, the first if several.').
battery_export(core, 'core_clamp/4',
    'core_clamp(X, Low, High, Y) — X kept from Low to High.').
battery_export(core, 'core_last/2',
    'core_last(List, Last) — the last element.').
battery_export(core, 'core_take/3',
    'core_take(Count, List, Prefix) — the first Count elements, or all of a shorter list.').
battery_export(core, 'core_drop/3',
    'core_drop(Count, List, Rest) — what follows the first Count elements.').
battery_export(core, 'core_msort/2',
    'core_msort(List, Sorted) — in standard order, with duplicates kept.').
battery_export(core, 'core_keysort/2',
    'core_keysort(Pairs, Sorted) — by key; equal keys keep their order.').
battery_export(core, 'core_group_pairs/2',
    'core_group_pairs(Pairs, Groups) — adjacent pairs with equal keys as Key-Values.').
battery_export(core, 'core_unique/2',
    'core_unique(List, Unique) — the first of each element, compared with ==, in order.').
battery_export(core, 'core_subtract/3',
    'core_subtract(List, Remove, Rest) — the elements that are not == to one in Remove, in order.').
battery_export(core, 'core_between/3',
    'core_between(Low, High, X) — each integer from Low to High.').
battery_export(core, 'core_numlist/3',
    'core_numlist(Low, High, List) — the integers from Low to High; empty if Low is greater.').
battery_export(core, 'core_flatten/2',
    'core_flatten(List, Flat) — the elements of nested lists, at any depth.').
battery_export(core, 'core_zip/3',
    'core_zip(Xs, Ys, Pairs) — X-Y pairs of two lists of equal length.').
battery_export(core, 'core_keys/2',
    'core_keys(Pairs, Keys) — the keys of Key-Value pairs.').
battery_export(core, 'core_values/2',
    'core_values(Pairs, Values) — the values of Key-Value pairs.').
battery_export(core, 'core_include/3',
    'core_include(Goal, List, Kept) — the elements for which Goal holds.').
battery_export(core, 'core_exclude/3',
    'core_exclude(Goal, List, Left) — the elements for which Goal does not hold.').
battery_export(core, 'core_foldl/4',
    'core_foldl(Goal, List, Start, End) — calls Goal with each element, the value so far and the next value.').
battery_export(core, 'core_forall/2',
    'core_forall(Condition, Action) — Action holds for every solution of Condition.').

battery_input(core, fixed(today), attribute(absolute_days), days, optional,
    'Days since 1970-01-01. Without it: the attribute date, or year, month and day.').

core_newest(Subject, Name, Value) :-
    (   var(Subject)
    ->  findall(S, attribute(S, Name, _), All), core_unique(All, Subjects), member(Subject, Subjects)
    ;   once(attribute(Subject, Name, _))    % So that a failure is explained by the missing fact.
    ),
    findall(V, attribute(Subject, Name, V), Values),
    core_last(Values, Value).

core_newest(Subject, Name, Default, Value) :-
    findall(V, attribute(Subject, Name, V), Values),
    core_last([Default|Values], Value).

core_key([Part|Parts], Key) :-
    ( number(Part) -> number_codes(Part, Codes), atom_codes(First, Codes) ; First = Part ),
    (   Parts == []
    ->  Key = First
    ;   core_key(Parts, Rest), atom_concat(First, '_', Prefix), atom_concat(Prefix, Rest, Key)
    ).

core_day(Date, Days) :-
    (   integer(Date)
    ->  ( Date < 10000101 -> Days = Date ; core_calendar_day(Date, Days) )
    ;   atom(Date),
        atom_codes(Date, [Y1, Y2, Y3, Y4, 0'-, M1, M2, 0'-, D1, D2]),
        core_foldl(core_digit, [Y1, Y2, Y3, Y4, M1, M2, D1, D2], 0, Number),
        core_calendar_day(Number, Days)
    ).

core_today(Days) :-
    (   ( core_newest(today, absolute_days, Date) ; core_newest(today, date, Date) )
    ->  true
    ;   core_newest(today, year, Year), core_newest(today, month, Month), core_newest(today, day, Day),
        Date is Year * 10000 + Month * 100 + Day
    ),
    core_require_day(Date, Days).

core_require_day(Date, Days) :-
    ( core_day(Date, Count) -> Days = Count ; throw(error(domain_error(date, Date), core_require_day/2)) ).

core_require_today(Days) :-
    (   core_today(Count)
    ->  Days = Count
    ;   throw(error(existence_error(fact, attribute(today, absolute_days, days)), core_require_today/1))
    ).

core_max_list([First|Numbers], Max) :- core_foldl(core_greater, Numbers, First, Max).

core_min_list([First|Numbers], Min) :- core_foldl(core_lesser, Numbers, First, Min).

core_mean(Numbers, Mean) :- length(Numbers, Count), Count > 0, sum_list(Numbers, Sum), Mean is Sum / Count.

core_median(Numbers, Median) :-
    findall(Key-Number, ( member(Number, Numbers), Key is float(Number) ), Pairs),
    keysort(Pairs, Sorted),
    length(Sorted, Count),
    Skip is (Count - 1) // 2,
    core_drop(Skip, Sorted, [_-Low|Above]),
    ( Count mod 2 =:= 1 -> Median = Low ; Above = [_-High|_], Median is (Low + High) / 2 ).

core_argmax([First|Pairs], Value) :- core_foldl(core_better(>), Pairs, First, Best), Best = _-Value.

core_argmin([First|Pairs], Value) :- core_foldl(core_better(<), Pairs, First, Best), Best = _-Value.

core_clamp(X, Low, High, Y) :- ( X < Low -> Y = Low ; X > High -> Y = High ; Y = X ).

core_last([First|Rest], Last) :- ( Rest == [] -> Last = First ; core_last(Rest, Last) ).

core_take(Count, List, Prefix) :- core_split(Count, List, Prefix, _).

core_drop(Count, List, Rest) :- core_split(Count, List, _, Rest).

core_msort(List, Sorted) :- core_numbered(List, 1, Pairs), keysort(Pairs, Ordered), core_keys(Ordered, Sorted).

core_keysort(Pairs, Sorted) :- keysort(Pairs, Sorted).

core_group_pairs([], []).
core_group_pairs([Key-Value|Pairs], [Key-[Value|Values]|Groups]) :-
    core_run(Pairs, Key, Values, Rest),
    core_group_pairs(Rest, Groups).

core_unique(List, Unique) :-
    core_numbered(List, 1, Numbered),
    keysort(Numbered, Sorted),
    core_group_pairs(Sorted, Groups),
    maplist(core_first_place, Groups, Places),
    keysort(Places, Ordered),
    core_values(Ordered, Unique).

core_subtract(List, Remove, Rest) :- core_exclude(core_among(Remove), List, Rest).

core_between(Low, High, X) :-
    (   nonvar(X)
    ->  integer(X), Low =< X, X =< High
    ;   Low =< High, ( X = Low ; Next is Low + 1, core_between(Next, High, X) )
    ).

core_numlist(Low, High, List) :- findall(X, core_between(Low, High, X), List).

core_flatten(List, Flat) :- core_leaves(List, Leaves, []), Flat = Leaves.

core_zip([], [], []).
core_zip([X|Xs], [Y|Ys], [X-Y|Pairs]) :- core_zip(Xs, Ys, Pairs).

core_keys([], []).
core_keys([Key-_|Pairs], [Key|Keys]) :- core_keys(Pairs, Keys).

core_values([], []).
core_values([_-Value|Pairs], [Value|Values]) :- core_values(Pairs, Values).

core_include(Goal, List, Kept) :- core_partition(List, Goal, Kept, _).

core_exclude(Goal, List, Left) :- core_partition(List, Goal, _, Left).

core_foldl(Goal, List, Start, End) :- foldl(Goal, List, Start, End).

core_forall(Condition, Action) :- \+ ( call(Condition), \+ call(Action) ).

core_digit(Code, Number0, Number) :- Code >= 0'0, Code =< 0'9, Number is Number0 * 10 + Code - 0'0.

core_calendar_day(Date, Days) :-
    Year is Date // 10000, Month is Date // 100 mod 100, Day is Date mod 100,
    Month >= 1, Month =< 12, Day >= 1,
    core_month_start(Year * 12 + Month, Start),
    core_month_start(Year * 12 + Month + 1, Next),
    Days is Start + Day - 1,
    Days < Next.

% Years are counted from March, which puts a leap day at the end.
core_month_start(Months, Days) :-
    Year is (Months - 3) // 12,
    Month is (Months - 3) mod 12,
    Days is Year * 365 + Year // 4 - Year // 100 + Year // 400 + (153 * Month + 2) // 5 - 719468.

core_greater(X, Y, Max) :- Max is max(X, Y).

core_lesser(X, Y, Min) :- Min is min(X, Y).

core_better(Test, Number-Value, Best-Held, Pair) :-
    ( call(Test, Number, Best) -> Pair = Number-Value ; Pair = Best-Held ).

core_split(Count, List, Prefix, Rest) :-
    (   Count > 0, List = [X|Xs]
    ->  Prefix = [X|More], Left is Count - 1, core_split(Left, Xs, More, Rest)
    ;   Prefix = [], Rest = List
    ).

core_run(Pairs, Key, Values, Rest) :-
    (   Pairs = [Other-Value|More], Other == Key
    ->  Values = [Value|Later], core_run(More, Key, Later, Rest)
    ;   Values = [], Rest = Pairs
    ).

core_numbered([], _, []).
core_numbered([X|Xs], Place, [X-Place|Pairs]) :- Next is Place + 1, core_numbered(Xs, Next, Pairs).

core_first_place(X-[Place|_], Place-X).

core_among(List, X) :- member(Y, List), X == Y.

core_leaves(Term, Leaves, Rest) :-
    (   Term == [] -> Leaves = Rest
    ;   nonvar(Term), Term = [X|Xs] -> core_leaves(X, Leaves, More), core_leaves(Xs, More, Rest)
    ;   Leaves = [Term|Rest]
    ).

core_partition([], _, [], []).
core_partition([X|Xs], Goal, Kept, Left) :-
    ( call(Goal, X) -> Kept = [X|Ks], Left = Ls ; Kept = Ks, Left = [X|Ls] ),
    core_partition(Xs, Goal, Ks, Ls).

% core_related(?Subject, +Name, ?Object): relation/3, with a repeated fact given once.
core_related(Subject, Name, Object) :-
    findall(Subject-Object, relation(Subject, Name, Object), All),
    core_unique(All, Pairs),
    member(Subject-Object, Pairs).

% core_routes(:Step, +Start, -Routes): Node-Labels for each node that call(Step, From, Label, To) reaches, nearest
% first. Labels is a shortest route, last step first, so that routes share their tails.
core_routes(Step, Start, [Start-[]|Routes]) :-
    list_to_assoc([Start-seen], Seen),
    core_spread([Start-[]|Routes], Routes, Step, Seen).

% The queue is the open list of routes itself, and End its unbound tail.
core_spread(Queue, End, Step, Seen0) :-
    (   var(Queue)
    ->  End = []
    ;   Queue = [From-Labels|Rest],
        findall(To-Label, call(Step, From, Label, To), Steps),
        foldl(core_visit(Labels), Steps, Seen0-End, Seen-Later),
        core_spread(Rest, Later, Step, Seen)
    ).

core_visit(Labels, To-Label, Seen0-End, Seen-Later) :-
    (   get_assoc(To, Seen0, _)
    ->  Seen = Seen0, Later = End
    ;   put_assoc(To, Seen0, seen, Seen), End = [To-[Label|Labels]|Later]
    ).

% core_given(+Arguments, +Indicator): without this check, an unbound subject would pool the facts of all subjects.
core_given(Arguments, Indicator) :-
    ( ground(Arguments) -> true ; throw(error(instantiation_error, Indicator)) ).

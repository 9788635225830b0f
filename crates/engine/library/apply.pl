% Applying a goal to the items of lists. Each helper takes a list first, so that indexing finds its end.

% maplist(:Goal, ?As): Goal holds for the items at each place of the lists.
maplist(Goal, As) :- map(As, Goal).

map([], _).
map([A|As], Goal) :- call(Goal, A), map(As, Goal).

% maplist(:Goal, ?As, ?Bs): Goal holds for the items at each place of the lists.
maplist(Goal, As, Bs) :- map(As, Bs, Goal).

map([], [], _).
map([A|As], [B|Bs], Goal) :- call(Goal, A, B), map(As, Bs, Goal).

% maplist(:Goal, ?As, ?Bs, ?Cs): Goal holds for the items at each place of the lists.
maplist(Goal, As, Bs, Cs) :- map(As, Bs, Cs, Goal).

map([], [], [], _).
map([A|As], [B|Bs], [C|Cs], Goal) :- call(Goal, A, B, C), map(As, Bs, Cs, Goal).

% maplist(:Goal, ?As, ?Bs, ?Cs, ?Ds): Goal holds for the items at each place of the lists.
maplist(Goal, As, Bs, Cs, Ds) :- map(As, Bs, Cs, Ds, Goal).

map([], [], [], [], _).
map([A|As], [B|Bs], [C|Cs], [D|Ds], Goal) :- call(Goal, A, B, C, D), map(As, Bs, Cs, Ds, Goal).

% foldl(:Goal, ?As, +Start, -End): threads a value through the items, from the left.
foldl(Goal, As, Start, End) :- fold(As, Goal, Start, End).

fold([], _, End, End).
fold([A|As], Goal, V0, End) :-
    call(Goal, A, V0, V),
    fold(As, Goal, V, End).

% foldl(:Goal, ?As, ?Bs, +Start, -End): threads a value through the items, from the left.
foldl(Goal, As, Bs, Start, End) :- fold(As, Bs, Goal, Start, End).

fold([], [], _, End, End).
fold([A|As], [B|Bs], Goal, V0, End) :-
    call(Goal, A, B, V0, V),
    fold(As, Bs, Goal, V, End).

% foldl(:Goal, ?As, ?Bs, ?Cs, +Start, -End): threads a value through the items, from the left.
foldl(Goal, As, Bs, Cs, Start, End) :- fold(As, Bs, Cs, Goal, Start, End).

fold([], [], [], _, End, End).
fold([A|As], [B|Bs], [C|Cs], Goal, V0, End) :-
    call(Goal, A, B, C, V0, V),
    fold(As, Bs, Cs, Goal, V, End).

% foldl(:Goal, ?As, ?Bs, ?Cs, ?Ds, +Start, -End): threads a value through the items, from the left.
foldl(Goal, As, Bs, Cs, Ds, Start, End) :- fold(As, Bs, Cs, Ds, Goal, Start, End).

fold([], [], [], [], _, End, End).
fold([A|As], [B|Bs], [C|Cs], [D|Ds], Goal, V0, End) :-
    call(Goal, A, B, C, D, V0, V),
    fold(As, Bs, Cs, Ds, Goal, V, End).

% scanl(:Goal, ?As, +Start, -Values): As foldl, with Start and every later value.
scanl(Goal, As, Start, [Start|Values]) :- scan(As, Goal, Start, Values).

scan([], _, _, []).
scan([A|As], Goal, V0, [V|Vs]) :-
    call(Goal, A, V0, V),
    scan(As, Goal, V, Vs).

% scanl(:Goal, ?As, ?Bs, +Start, -Values): As foldl, with Start and every later value.
scanl(Goal, As, Bs, Start, [Start|Values]) :- scan(As, Bs, Goal, Start, Values).

scan([], [], _, _, []).
scan([A|As], [B|Bs], Goal, V0, [V|Vs]) :-
    call(Goal, A, B, V0, V),
    scan(As, Bs, Goal, V, Vs).

% scanl(:Goal, ?As, ?Bs, ?Cs, +Start, -Values): As foldl, with Start and every later value.
scanl(Goal, As, Bs, Cs, Start, [Start|Values]) :- scan(As, Bs, Cs, Goal, Start, Values).

scan([], [], [], _, _, []).
scan([A|As], [B|Bs], [C|Cs], Goal, V0, [V|Vs]) :-
    call(Goal, A, B, C, V0, V),
    scan(As, Bs, Cs, Goal, V, Vs).

% scanl(:Goal, ?As, ?Bs, ?Cs, ?Ds, +Start, -Values): As foldl, with Start and every later value.
scanl(Goal, As, Bs, Cs, Ds, Start, [Start|Values]) :- scan(As, Bs, Cs, Ds, Goal, Start, Values).

scan([], [], [], [], _, _, []).
scan([A|As], [B|Bs], [C|Cs], [D|Ds], Goal, V0, [V|Vs]) :-
    call(Goal, A, B, C, D, V0, V),
    scan(As, Bs, Cs, Ds, Goal, V, Vs).

% include(:Test, +List, -Passed): the items that pass Test.
include(Test, List, Passed) :- passing(List, Test, Passed).

passing([], _, []).
passing([X|Xs], Test, Passed) :-
    (   call(Test, X) -> Passed = [X|More] ; Passed = More ),
    passing(Xs, Test, More).

% exclude(:Test, +List, -Failed): the items that fail Test.
exclude(Test, List, Failed) :- failing(List, Test, Failed).

failing([], _, []).
failing([X|Xs], Test, Failed) :-
    (   call(Test, X) -> Failed = More ; Failed = [X|More] ),
    failing(Xs, Test, More).

% partition(:Test, +List, -Passed, -Failed): the items that pass Test, and those that fail it.
partition(Test, List, Passed, Failed) :- divide(List, Test, Passed, Failed).

divide([], _, [], []).
divide([X|Xs], Test, Passed, Failed) :-
    (   call(Test, X)
    ->  Passed = [X|More], divide(Xs, Test, More, Failed)
    ;   Failed = [X|More], divide(Xs, Test, Passed, More)
    ).

% partition(:Compare, +List, -Less, -Equal, -Greater): divides items by the <, = or > that Compare gives.
partition(Compare, List, Less, Equal, Greater) :- divide(List, Compare, Less, Equal, Greater).

divide([], _, [], [], []).
divide([X|Xs], Compare, Less, Equal, Greater) :-
    call(Compare, X, Order),
    (   Order = (<) -> Less = [X|More], divide(Xs, Compare, More, Equal, Greater)
    ;   Order = (=) -> Equal = [X|More], divide(Xs, Compare, Less, More, Greater)
    ;   Order = (>) -> Greater = [X|More], divide(Xs, Compare, Less, Equal, More)
    ;   type_error(oneof([<,=,>]), Order)
    ).

% convlist(:Goal, +List, -Results): as maplist/3, leaving out the items for which Goal fails.
convlist(Goal, List, Results) :- converted(List, Goal, Results).

converted([], _, []).
converted([X|Xs], Goal, Results) :-
    (   call(Goal, X, Y) -> Results = [Y|More] ; Results = More ),
    converted(Xs, Goal, More).

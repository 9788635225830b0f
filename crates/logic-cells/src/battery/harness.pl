% Runs the test/1 and example/2 clauses of one file under checks/.

:- dynamic(test/1).
:- dynamic(example/2).

% check_battery: prints each check that fails, and then how many ran.
check_battery :-
    findall(Name-Goal, battery_check(Name, Goal), Checks),
    findall(Name, ( member(Name-Goal, Checks), \+ battery_passes(Goal), writeq(failed(Name)), nl ), Failed),
    length(Checks, Count),
    ( Failed == [], Count > 0 -> write(passed(Count)) ; write(failed) ),
    nl.

battery_check(Name, Goal) :- clause(test(Name), Goal).
battery_check(Goal, ( once(Goal), Expected )) :- example(Goal, Expected).

battery_passes(Goal) :- catch(Goal, Error, ( writeq(Error), nl, fail )).

% all(?Template, :Goal, +Expected): the solutions are exactly Expected, in order.
all(Template, Goal, Expected) :-
    findall(Template, Goal, Found),
    ( Found == Expected -> true ; writeq(found(Found)), nl, fail ).

% with(+Facts, :Goal): the first solution of Goal, with Facts asserted for just that long. Of two equal facts,
% the older is the one retracted.
with(Facts, Goal) :-
    maplist(assertz, Facts),
    ( catch(Goal, Error, true) -> Outcome = true ; Outcome = fail ),
    maplist(retract, Facts),
    !,
    ( nonvar(Error) -> throw(Error) ; call(Outcome) ).

% throws(:Goal, ?Formal): Goal throws error(Formal, _).
throws(Goal, Formal) :- catch(( call(Goal), fail ), error(Formal, _), true).

% Control: goals that are made at run time, cleanup, and what builtins and instructions hand over to Prolog.

% A control construct that was not compiled. Its cuts go back to where it was called.
'$control'(Goal) :- '$body'(Goal, Body), '$level'(Level), '$solve'(Body, Level).

'$solve'((First, Second), Level) :- !, '$solve'(First, Level), '$solve'(Second, Level).
'$solve'(!, Level) :- !, '$cut'(Level).
'$solve'((Either ; Or), Level) :- !, '$solve_either'(Either, Or, Level).
'$solve'('|'(Either, Or), Level) :- !, '$solve_either'(Either, Or, Level).
'$solve'((If -> Then), Level) :- !, '$solve_either'((If -> Then), fail, Level).
'$solve'((If *-> Then), Level) :- !, '$solve_either'((If *-> Then), fail, Level).
'$solve'(Goal, _) :- call(Goal).

'$solve_either'((If -> Then), Else, Level) :- !, ( call(If) -> '$solve'(Then, Level) ; '$solve'(Else, Level) ).
'$solve_either'((If *-> Then), Else, Level) :- !, ( call(If) *-> '$solve'(Then, Level) ; '$solve'(Else, Level) ).
'$solve_either'(Either, Or, Level) :- ( '$solve'(Either, Level) ; '$solve'(Or, Level) ).

% '$qualified'(+Module, :Goal): Module:Goal. Any name but a library's is that of another cell.
'$qualified'(Module, Goal) :-
    (   '$local'(Module) -> call(Goal)
    ;   must_be(atom, Module), must_be(callable, Goal), '$ask'(consult(Module, Goal), Instances), member(Goal, Instances)
    ).

% repeat: succeeds again and again.
repeat.
repeat :- repeat.

% halt: ends the proof with status 0.
halt :- halt(0).

% setup_call_cleanup(:Setup, :Goal, :Cleanup): calls Goal, and Cleanup once Goal can have no more solutions.
setup_call_cleanup(Setup, Goal, Cleanup) :- once(Setup), call_cleanup(Goal, Cleanup).

% call_cleanup(:Goal, :Cleanup): as setup_call_cleanup/3, with nothing to set up.
call_cleanup(Goal, Cleanup) :-
    must_be(callable, Cleanup),
    (   '$arm_cleanup'(Cleanup), '$level'(Armed), call(Goal), '$level'(Now), ( Now == Armed -> ! ; true )
    ;   '$disarm_cleanup', '$clean_up'(Cleanup), fail
    ).

'$clean_up'(Cleanup) :- ignore(Cleanup).

% The first exception wins.
'$clean_up_and_throw'(Cleanup, Ball) :- catch(ignore(Cleanup), _, true), throw(Ball).

'$wake_all'([]).
'$wake_all'([Attributes-Value|Woken]) :- '$wake'(Attributes, Value), '$wake_all'(Woken).

'$wake_once'(Woken) :- once('$wake_all'(Woken)).

% A unification that is a test has met an attributed variable. If the test fails, the clause goes on at Otherwise.
'$unify_or'(Left, Right, Otherwise) :- ( '$unify'(Left, Right) -> true ; '$detour'(Otherwise) ).
'$differ_or'(Left, Right, Otherwise) :- ( \+ '$unify'(Left, Right) -> true ; '$detour'(Otherwise) ).

'$unify'(Term, Term).

'$between'(Low, High, Value) :-
    ( integer(High) -> Low =< High ; true ),
    (   Low == High -> Value = Low
    ;   Value = Low
    ;   Next is Low + 1, '$between'(Next, High, Value)
    ).

'$length'([], Length, Length).
'$length'([_|Rest], Count, Length) :- Longer is Count + 1, '$length'(Rest, Longer, Length).

'$arg'(Index, Term, Argument) :-
    compound_name_arity(Term, _, Arity), between(1, Arity, Index), arg(Index, Term, Argument).

% abolish(+Indicator): removes every clause of a predicate.
abolish(Indicator) :-
    must_be(nonvar, Indicator),
    (   Indicator = Name/Arity -> true ; type_error(predicate_indicator, Indicator) ),
    must_be(nonvar, Name), must_be(integer, Arity), must_be(atom, Name),
    (   Arity < 0 -> domain_error(not_less_than_zero, Arity) ; '$abolish'(Name, Arity) ).

% current_predicate(?Indicator): the program defines or declares the predicate.
current_predicate(Qualified) :-
    strip_module(Qualified, _, Indicator),
    (   Indicator = Name/Arity, ( var(Name) ; atom(Name) ), ( var(Arity) ; integer(Arity) )
    ->  '$predicates'(Name, Arity, Indicators), member(Indicator, Indicators)
    ;   type_error(predicate_indicator, Indicator)
    ).

% current_predicate(?Name, ?Head): as current_predicate/1, for the most general Head.
current_predicate(Name, Qualified) :-
    strip_module(Qualified, _, Head),
    ( nonvar(Head) -> functor(Head, Name, Arity) ; true ),
    current_predicate(Name/Arity),
    functor(Head, Name, Arity).

% predicate_property(?Head, ?Property): Head's predicate has Property.
predicate_property(Qualified, Property) :-
    strip_module(Qualified, _, Head),
    ( var(Head) -> current_predicate(_, Head) ; true ),
    '$properties'(Head, Properties),
    ( var(Property) -> member(Property, Properties) ; memberchk(Property, Properties) ).

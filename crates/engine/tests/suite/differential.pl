% What generated programs share.

% show_queries(+Name): writes a line for each goal of Name/1, with what it writes, gives and throws.
show_queries(Name) :-
    forall(call(Name, Goal), ( catch(show_answers(Goal), Ball, show_ball(Ball)), nl )),
    format('end~n').

show_answers(Goal) :- term_variables(Goal, Variables), forall(limit(10, Goal), show(Variables)).

% Which of two faulty operands is met first is left open, so errors are not told apart.
show_ball(Ball) :- ( Ball = error(_, _) -> write(' error') ; show(threw(Ball)) ).

show(Term) :-
    (   cyclic_term(Term) -> write(' cyclic')
    ;   copy_term_nat(Term, Copy), numbervars(Copy, 0, _), format(' ~q', [Copy])
    ).

some_number(X) :- ( var(X) -> ( X = 2 ; X = -3 ) ; number(X) ).

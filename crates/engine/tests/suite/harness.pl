% Checks the cases of one file of tests/prolog, on any Prolog. A case is one of:
%
%     det(Goal, Template, Answer)       one answer, and no choice point left
%     gives(Goal, Template, Answers)    all the answers in order, or the first twelve
%     holds(Goal)                       at least one answer
%     fails(Goal)
%     throws(Goal, Error)               Error subsumes the ball, or the formal part of error/2

:- dynamic det/3, gives/3, holds/1, fails/1, throws/2.
:- discontiguous det/3, gives/3, holds/1, fails/1, throws/2.

% check_cases: prints a line for each case that goes wrong, and then the number of cases.
check_cases :-
    findall(Case, test_case(Case), Cases),
    forall(member(Case, Cases), check_case(Case)),
    length(Cases, Count),
    format('~d cases~n', [Count]).

test_case(det(G, T, A)) :- det(G, T, A).
test_case(gives(G, T, As)) :- gives(G, T, As).
test_case(holds(G)) :- holds(G).
test_case(fails(G)) :- fails(G).
test_case(throws(G, E)) :- throws(G, E).

check_case(Case) :-
    catch(findall(Outcome, case_outcome(Case, Outcome), [Found]), Ball, Found = threw(Ball)),
    (   as_expected(Case, Found) -> true ; format('~q~n    but: ~q~n', [Case, Found]) ).

case_outcome(Case, Outcome) :-
    (   Case = det(Goal, Template, _)
    ->  (   call_cleanup(Goal, Done = true), ( Done == true -> Kind = det ; Kind = choice )
        ->  Outcome =.. [Kind, Template]
        ;   Outcome = failed
        )
    ;   Case = gives(Goal, Template, _) -> findall(Template, limit(12, Goal), Outcome)
    ;   arg(1, Case, Goal), call(Goal) -> Outcome = held
    ;   Outcome = failed
    ).

as_expected(det(_, _, Answer), det(Found)) :- copy_term(Found, Plain, _), Plain =@= Answer.
as_expected(gives(_, _, Answers), Found) :- copy_term(Found, Plain, _), Plain =@= Answers.
as_expected(holds(_), held).
as_expected(fails(_), failed).
as_expected(throws(_, Error), threw(Ball)) :-
    (   Ball = error(Formal, _) -> true ; Formal = Ball ),
    subsumes_term(Error, Formal).

% Goals that wait for variables.
%
% A variable's attribute is a list of waiting(Woken, Goal), newest first, where Goal is a call to dif/2,
% freeze/2 or when/2. Any binding of the variable, to another one too, calls Goal again, which may wait anew.
% Woken keeps a goal that waits on several variables from being called twice.

'$wake'(Waiting, _Value) :- wake_all(Waiting).

wake_all([]).
wake_all([waiting(Woken, Goal)|Older]) :-
    wake_all(Older),
    (   var(Woken) -> Woken = true, resume(Goal) ; true ).

resume(dif(A, B)) :- dif(A, B).
resume(freeze(Variable, Goal)) :- freeze(Variable, Goal).
resume(when(Condition, Goal)) :- when_checked(Condition, Goal).

wait_on([], _).
wait_on([Variable|Variables], Entry) :-
    (   '$get_attrs'(Variable, Old) -> without_woken(Old, Older) ; Older = [] ),
    '$put_attrs'(Variable, [Entry|Older]),
    wait_on(Variables, Entry).

without_woken(Entries, Rest) :-
    (   Entries = [waiting(Woken, _)|Older], nonvar(Woken) -> without_woken(Older, Rest) ; Rest = Entries ).

% dif(?A, ?B): the terms are different, now and after any later binding.
dif(A, B) :-
    (   unifiable(A, B, Unifier)
    ->  Unifier \== [], term_variables(Unifier, Variables), wait_on(Variables, waiting(_, dif(A, B)))
    ;   true
    ).

% freeze(?Variable, :Goal): calls Goal when Variable is bound.
freeze(Variable, Goal) :-
    (   var(Variable) -> wait_on([Variable], waiting(_, freeze(Variable, Goal))) ; call(Goal) ).

% when(+Condition, :Goal): calls Goal when nonvar/1, ground/1 and ?=/2 conditions, joined by , and ;, hold.
when(Condition, Goal) :- must_be_condition(Condition), when_checked(Condition, Goal).

must_be_condition(Condition) :-
    (   var(Condition) -> instantiation_error(Condition)
    ;   ( Condition = (A, B) ; Condition = (A ; B) ) -> must_be_condition(A), must_be_condition(B)
    ;   ( Condition = nonvar(_) ; Condition = ground(_) ; Condition = ?=(_, _) ) -> true
    ;   domain_error(when_condition, Condition)
    ).

when_checked(Condition, Goal) :-
    (   blocked(Condition, Blockers)
    ->  term_variables(Blockers, Variables), wait_on(Variables, waiting(_, when(Condition, Goal)))
    ;   call(Goal)
    ).

% The condition does not hold, and cannot until a variable of the second argument is bound.
blocked(nonvar(Term), Term) :- var(Term).
blocked(ground(Term), Variable) :- nonground(Term, Variable).
blocked(?=(A, B), Unifier) :- unifiable(A, B, Unifier), Unifier \== [].
blocked((A, B), Blockers) :- ( blocked(A, Blockers) -> true ; blocked(B, Blockers) ).
blocked((A ; B), First-Second) :- blocked(A, First), blocked(B, Second).

% attvar(@Term): Term is a variable on which something waits.
attvar(Term) :- var(Term), '$get_attrs'(Term, Entries), without_woken(Entries, [_|_]).

% term_attvars(@Term, -Variables): the variables of Term on which something waits.
term_attvars(Term, Variables) :- waiting_on(Term, Variables, _).

% The variables on which goals wait, in Term or in those goals, and the goals.
waiting_on(Term, Variables, Goals) :-
    term_variables(Term, All),
    waiting_entries(All, Attributed, Entries),
    term_variables(All-Entries, Reached),
    (   same_length(All, Reached)
    ->  Variables = Attributed, list_to_set(Entries, Distinct), residual_goals(Distinct, Goals)
    ;   waiting_on(Reached, Variables, Goals)
    ).

waiting_entries([], [], []).
waiting_entries([Variable|Variables], Attributed, Entries) :-
    (   attvar(Variable)
    ->  '$get_attrs'(Variable, Own), reverse_onto(Own, Later, Entries), Attributed = [Variable|More]
    ;   Entries = Later, Attributed = More
    ),
    waiting_entries(Variables, More, Later).

residual_goals([], []).
residual_goals([waiting(Woken, Goal)|Entries], Goals) :-
    (   nonvar(Woken) -> Goals = More ; residual_goal(Goal, Shown), Goals = [Shown|More] ),
    residual_goals(Entries, More).

residual_goal(dif(A, B), dif(A, B)).
residual_goal(freeze(Variable, Goal), freeze(Variable, user:Plain)) :- strip_user(Goal, Plain).
residual_goal(when(Condition, Goal), when(Condition, user:Plain)) :- strip_user(Goal, Plain).

strip_user(Goal, Plain) :- ( strip_module(Goal, user, Inner) -> Plain = Inner ; Plain = Goal ).

% frozen(@Term, -Goal): Goal is what waits on the variables of Term.
frozen(Term, Goal) :-
    waiting_on(Term, _, Goals),
    (   Goals == [] -> Goal = true ; comma_list(Conjunction, Goals), Goal = Conjunction ).

% copy_term(+Term, -Copy, -Goals): Copy has no constraints, and Goals would put them back.
copy_term(Term, Copy, Goals) :- waiting_on(Term, _, Waiting), copy_term_nat(Term-Waiting, Copy-Goals).

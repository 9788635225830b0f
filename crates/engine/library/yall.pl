% Lambdas that the compiler did not see in place.

% >>(+Parameters, :Body): calls a copy of the lambda.
'>>'(Parameters, Body) :- call_lambda(Parameters, Body, []).

% >>(+Parameters, :Body, ?A): calls a copy of the lambda.
'>>'(Parameters, Body, A) :- call_lambda(Parameters, Body, [A]).

% >>(+Parameters, :Body, ?A, ?B): calls a copy of the lambda.
'>>'(Parameters, Body, A, B) :- call_lambda(Parameters, Body, [A,B]).

% >>(+Parameters, :Body, ?A, ?B, ?C): calls a copy of the lambda.
'>>'(Parameters, Body, A, B, C) :- call_lambda(Parameters, Body, [A,B,C]).

% >>(+Parameters, :Body, ?A, ?B, ?C, ?D): calls a copy of the lambda.
'>>'(Parameters, Body, A, B, C, D) :- call_lambda(Parameters, Body, [A,B,C,D]).

% >>(+Parameters, :Body, ?A, ?B, ?C, ?D, ?E): calls a copy of the lambda.
'>>'(Parameters, Body, A, B, C, D, E) :- call_lambda(Parameters, Body, [A,B,C,D,E]).

% >>(+Parameters, :Body, ?A, ?B, ?C, ?D, ?E, ?F): calls a copy of the lambda.
'>>'(Parameters, Body, A, B, C, D, E, F) :- call_lambda(Parameters, Body, [A,B,C,D,E,F]).

% >>(+Parameters, :Body, ?A, ?B, ?C, ?D, ?E, ?F, ?G): calls a copy of the lambda.
'>>'(Parameters, Body, A, B, C, D, E, F, G) :- call_lambda(Parameters, Body, [A,B,C,D,E,F,G]).

% /(+Free, :Goal): calls a copy of Goal that shares only the variables of Free.
'/'(Free, Goal) :- copy_but(Free, Goal, Copy), call(Copy).

% /(+Free, :Goal, ?A): calls a copy of Goal that shares only the variables of Free.
'/'(Free, Goal, A) :- copy_but(Free, Goal, Copy), call(Copy, A).

% /(+Free, :Goal, ?A, ?B): calls a copy of Goal that shares only the variables of Free.
'/'(Free, Goal, A, B) :- copy_but(Free, Goal, Copy), call(Copy, A, B).

% /(+Free, :Goal, ?A, ?B, ?C): calls a copy of Goal that shares only the variables of Free.
'/'(Free, Goal, A, B, C) :- copy_but(Free, Goal, Copy), call(Copy, A, B, C).

% /(+Free, :Goal, ?A, ?B, ?C, ?D): calls a copy of Goal that shares only the variables of Free.
'/'(Free, Goal, A, B, C, D) :- copy_but(Free, Goal, Copy), call(Copy, A, B, C, D).

% /(+Free, :Goal, ?A, ?B, ?C, ?D, ?E): calls a copy of Goal that shares only the variables of Free.
'/'(Free, Goal, A, B, C, D, E) :- copy_but(Free, Goal, Copy), call(Copy, A, B, C, D, E).

% /(+Free, :Goal, ?A, ?B, ?C, ?D, ?E, ?F): calls a copy of Goal that shares only the variables of Free.
'/'(Free, Goal, A, B, C, D, E, F) :- copy_but(Free, Goal, Copy), call(Copy, A, B, C, D, E, F).

% /(+Free, :Goal, ?A, ?B, ?C, ?D, ?E, ?F, ?G): calls a copy of Goal that shares only the variables of Free.
'/'(Free, Goal, A, B, C, D, E, F, G) :- copy_but(Free, Goal, Copy), call(Copy, A, B, C, D, E, F, G).

% is_lambda(@Term): Term is a lambda.
is_lambda(Term) :-
    nonvar(Term),
    Term = (Head>>Body),
    nonvar(Head),
    (   Head = Free/Parameters -> is_free(Free) ; Parameters = Head ),
    is_list(Parameters),
    callable(Body).

call_lambda(Head, Body, Arguments) :-
    (   nonvar(Head), Head = Free/Written
    ->  copy_but(Free, Written-Body, Parameters-Goal)
    ;   copy_term_nat(Head-Body, Parameters-Goal)
    ),
    must_be_list(Parameters),
    bind_parameters(Parameters, Arguments, Head>>(user:Body), Extra),
    (   Extra == [] -> call(Goal) ; apply(Goal, Extra) ).

bind_parameters([], Extra, _, Extra).
bind_parameters([Parameter|Parameters], Arguments, Lambda, Extra) :-
    (   Arguments = [Argument|More]
    ->  Parameter = Argument, bind_parameters(Parameters, More, Lambda, Extra)
    ;   domain_error(lambda_parameters, Lambda)
    ).

copy_but(Free, Term, Copy) :-
    (   is_free(Free) -> copy_term_nat(Free-Term, Free-Copy)
    ;   var(Free) -> instantiation_error(Free)
    ;   type_error(lambda_free, Free)
    ).

is_free(Free) :- nonvar(Free), ( Free = {_} -> true ; Free == {} ).

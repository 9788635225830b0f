% Finds the ground rules that bear on a goal. Each distinct call is solved once and its
% answers are fed to all who wait for them, so recursion over cyclic data ends.
%
% A ground rule is Atom-Literals. A literal is pos(Atom), neg(Atom), or
% pick(Choice, I, Weights): the Ith alternative of one independent choice.

prob_ground(Calls, Rules) :-
    prob_check_heads,
    empty_assoc(Empty),
    findall(open(Call), member(Call, Calls), Tasks),
    prob_work(Tasks, Empty, Empty, Rules).

% Tables maps a call to table(Seen, Answers, Waiting). Kinds is described in reading.pl.
prob_work([], _, _, []).
prob_work([Task|Tasks], Kinds, Tables, Rules) :-
    prob_task(Task, Tasks, Kinds, Tables, Rules).

prob_task(open(Call), Tasks0, Kinds0, Tables0, Rules) :-
    prob_key(Call, Key),
    (   get_assoc(Key, Tables0, _)
    ->  prob_work(Tasks0, Kinds0, Tables0, Rules)
    ;   prob_open(Call, Key, [], Tasks0, Kinds0, Tables0, Rules)
    ).
prob_task(wait(Call, Rest), Tasks0, Kinds, Tables0, Rules) :-
    prob_key(Call, Key),
    (   get_assoc(Key, Tables0, table(Seen, Answers, Waiting))
    ->  put_assoc(Key, Tables0, table(Seen, Answers, [Call-Rest|Waiting]), Tables),
        prob_resume(Answers, [Call-Rest], Kinds, Tasks0, Tasks),
        prob_work(Tasks, Kinds, Tables, Rules)
    ;   prob_open(Call, Key, [Call-Rest], Tasks0, Kinds, Tables0, Rules)
    ).
prob_task(answer(Key, Answer, Reversed), Tasks0, Kinds, Tables0, [Atom-Literals|Rules]) :-
    prob_key(Answer, Atom),
    reverse(Reversed, Literals),
    get_assoc(Key, Tables0, table(Seen0, Answers, Waiting)),
    (   get_assoc(Atom, Seen0, _)
    ->  prob_work(Tasks0, Kinds, Tables0, Rules)
    ;   put_assoc(Atom, Seen0, seen, Seen),
        put_assoc(Key, Tables0, table(Seen, [Atom-Answer|Answers], Waiting), Tables),
        prob_resume([Atom-Answer], Waiting, Kinds, Tasks0, Tasks),
        prob_work(Tasks, Kinds, Tables, Rules)
    ).

prob_open(Call, Key, Waiting, Tasks0, Kinds0, Tables0, Rules) :-
    empty_assoc(Seen),
    put_assoc(Key, Tables0, table(Seen, [], Waiting), Tables),
    prob_read(Call, Kinds0, Kinds),
    findall(Task,
            ( prob_clause(Call, Kinds, Head, Goals),
              prob_advance(Goals, Key-Head, [], Kinds, Task)
            ),
            New),
    append(New, Tasks0, Tasks),
    prob_work(Tasks, Kinds, Tables, Rules).

prob_resume(Answers, Waiting, Kinds, Tasks0, Tasks) :-
    findall(Task,
            ( member(Atom-Answer, Answers),
              member(Answer-rest(Goals, Owner, Literals), Waiting),
              prob_advance(Goals, Owner, [pos(Atom)|Literals], Kinds, Task)
            ),
            New),
    append(New, Tasks0, Tasks).

% A ground name that all variants of Term share.
prob_key(Term, Key) :-
    (   ground(Term)
    ->  Key = Term
    ;   copy_term(Term, Key),
        term_variables(Key, Variables),
        prob_name_variables(Variables, 0)
    ).

prob_name_variables([], _).
prob_name_variables(['$prob_variable'(N)|Variables], N) :-
    Next is N + 1,
    prob_name_variables(Variables, Next).

% The inverse of prob_key/2. Variables is an open list.
prob_unkey(Variables, Key, Term) :-
    (   Key = '$prob_variable'(N)
    ->  nth0(N, Variables, Term)
    ;   Key =.. [Name|Keys],
        maplist(prob_unkey(Variables), Keys, Arguments),
        Term =.. [Name|Arguments]
    ).

% '$prob_each'(G) has an answer for each instance of G; '$prob_some'(G) has one for all.
prob_clause('$prob_each'(Goal), _, '$prob_each'(Goal), [Goal]) :- !.
prob_clause('$prob_some'(Goal), _, '$prob_some'(Key), [Goal]) :- !,
    prob_key(Goal, Key).
prob_clause(Call, _, Call, ['$prob_pick'(fact(Call, Weight, Copy), 1, [Weight-Call])]) :-
    findall(Call-Weight, clause(prob_rule(Call, Weight), true), Facts),
    core_msort(Facts, Sorted),
    prob_number_copies(Sorted, none, 0, Numbered),
    member(Call-Weight-Copy, Numbered).
prob_clause(Call, Kinds, Call, [Body, '$prob_pick'(rule(Id, Variables), I, Heads)]) :-
    functor(Call, Name, Arity),
    get_assoc(Name/Arity, Kinds, uncertain(Weighted)),
    member(weighted(Call, I, Id, Heads, Body, Variables), Weighted).
prob_clause(Call, Kinds, Call, [Rest]) :-
    prob_plain_clause(Call, Body),
    (   prob_split_at_cut(Body, Guard, Rest)
    ->  prob_require_certain(Guard, Kinds, !),
        call(Guard),
        !
    ;   Rest = Body
    ).

% A weighted fact that is stated twice is two independent causes.
prob_number_copies([], _, _, []).
prob_number_copies([Fact|Facts], Previous, Count, [Fact-Copy|Numbered]) :-
    ( Fact == Previous -> Copy is Count + 1 ; Copy = 1 ),
    prob_number_copies(Facts, Fact, Copy, Numbered).

prob_split_at_cut(Body, Guard, Rest) :-
    nonvar(Body),
    (   Body = !
    ->  Guard = true, Rest = true
    ;   Body = (First, Others),
        (   First == !
        ->  Guard = true, Rest = Others
        ;   Guard = (First, More),
            prob_split_at_cut(Others, More, Rest)
        )
    ).

% Runs Goals as far as the next uncertain call, and gives the tasks that follow.
prob_advance([], Key-Head, Literals, _, answer(Key, Head, Literals)).
prob_advance([Goal|Goals], Owner, Literals, Kinds, Task) :-
    (   var(Goal)
    ->  throw(error(instantiation_error, probability/2))
    ;   prob_step(Goal, Goals, Owner, Literals, Kinds, Task)
    ).

prob_step(true, Goals, Owner, Literals, Kinds, Task) :- !,
    prob_advance(Goals, Owner, Literals, Kinds, Task).
prob_step((A, B), Goals, Owner, Literals, Kinds, Task) :- !,
    prob_advance([A, B|Goals], Owner, Literals, Kinds, Task).
prob_step('$prob_pick'(Choice, I, Heads), Goals, Owner, Literals, Kinds, Task) :- !,
    prob_weights(Heads, Weights),
    prob_key(Choice, Key),
    prob_advance(Goals, Owner, [pick(Key, I, Weights)|Literals], Kinds, Task).
prob_step(!, _, _-Head, _, _, _) :- !,
    throw(error(domain_error(cut_after_certain_goals, Head), probability/2)).
prob_step((Either ; Or), Goals, Owner, Literals, Kinds, Task) :- !,
    (   nonvar(Either), Either = (If -> Then)
    ->  (   prob_certain(If, Kinds)
        ->  ( call(If) -> Branch = Then ; Branch = Or )
        ;   ground(If)
        ->  ( Branch = (If, Then) ; Branch = (\+ If, Or) )
        ;   throw(error(domain_error(ground_condition, If), probability/2))
        )
    ;   nonvar(Either), Either = '*->'(If, Then)
    ->  ( Branch = (If, Then) ; Branch = (\+ If, Or) )
    ;   ( Branch = Either ; Branch = Or )
    ),
    prob_advance([Branch|Goals], Owner, Literals, Kinds, Task).
prob_step(\+ Goal, Goals, Owner, Literals, Kinds, Task) :- !,
    (   prob_certain(Goal, Kinds)
    ->  \+ Goal,
        prob_advance(Goals, Owner, Literals, Kinds, Task)
    ;   prob_key('$prob_some'(Goal), Atom),
        (   Task = open('$prob_some'(Goal))
        ;   prob_advance(Goals, Owner, [neg(Atom)|Literals], Kinds, Task)
        )
    ).
prob_step(Goal, Goals, Owner, Literals, Kinds, Task) :-
    (   prob_rewrite(Goal, Simpler)
    ->  prob_advance([Simpler|Goals], Owner, Literals, Kinds, Task)
    ;   prob_meta(Goal, Inner)
    ->  functor(Goal, Name, Arity),
        prob_require_certain(Inner, Kinds, Name/Arity),
        call(Goal),
        prob_advance(Goals, Owner, Literals, Kinds, Task)
    ;   prob_certain_call(Goal, Kinds)
    ->  call(Goal),
        prob_advance(Goals, Owner, Literals, Kinds, Task)
    ;   Task = wait(Goal, rest(Goals, Owner, Literals))
    ).

prob_require_certain(Goal, Kinds, Construct) :-
    (   prob_certain(Goal, Kinds)
    ->  true
    ;   throw(error(domain_error(certain_goal_under(Construct), Goal), probability/2))
    ).

prob_weights(Heads, Weights) :-
    maplist(prob_head_weight, Heads, Weights),
    sum_list(Weights, Sum),
    (   Sum =< 1.000000001
    ->  true
    ;   throw(error(domain_error(probabilities_that_sum_to_one_at_most, Heads), probability/2))
    ).

prob_head_weight(Expression-Head, Weight) :-
    (   ground(Head)
    ->  prob_weight(Expression, Weight)
    ;   throw(error(domain_error(ground_weighted_head, Head), probability/2))
    ).

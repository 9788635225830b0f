% Assertions, and debugging topics that are never on.

% assertion(:Goal): throws assertion_error unless Goal holds. Binds nothing.
assertion(Goal) :-
    (   \+ catch(Goal, Ball, assertion_error(Ball, Goal)) -> assertion_error(fail, Goal) ; true ).

assertion_error(Reason, Goal) :- throw(error(assertion_error(Reason, user:Goal), _)).

% debug(+Topic, +Format, +Arguments): Accepted: no topic is ever on.
debug(_Topic, _Format, _Arguments).

% debug(+Topic): Accepted: no topic is ever on.
debug(_Topic).

% nodebug(+Topic): Accepted: no topic is ever on.
nodebug(_Topic).

% debugging(+Topic): Fails.
debugging(_Topic) :- fail.

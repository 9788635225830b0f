% Splitting, searching and joining atoms.

main :- forall(between(2, 23000, _), run(_)), run(R), write(R), nl.

run(Length-Hits-Top) :-
    Text = 'the rules that a cell holds say what follows from the facts that the cell was told and the cell says why',
    atom_chars(Text, Chars), words(Chars, Words),
    mirror(Words, Mirrored), join(Mirrored, Joined), atom_length(Joined, Length),
    findall(At, sub_atom(Text, At, _, _, cell), Hits),
    msort(Words, [Top|_]).

words([], []).
words([C|Cs], [Word|Words]) :- word([C|Cs], Letters, Rest), atom_chars(Word, Letters), words(Rest, Words).

word([], [], []).
word([C|Cs], Letters, Rest) :- ( C == ' ' -> Letters = [], Rest = Cs ; Letters = [C|More], word(Cs, More, Rest) ).

mirror([], []).
mirror([W|Ws], [M|Ms]) :- atom_codes(W, Codes), reverse(Codes, Back), atom_codes(M, Back), mirror(Ws, Ms).

join([Word], Word) :- !.
join([Word|Words], Text) :- join(Words, Rest), atom_concat(Word, '_', Head), atom_concat(Head, Rest, Text).

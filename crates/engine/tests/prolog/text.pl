% Atoms, strings, characters, terms as text, and output.

gives(sub_atom('Zürich→Köln→東京', B, 1, A, '→'), B-A, [6-7, 11-2]).
gives(sub_atom(level, N, _, N, S), S, [level, eve, v]).
gives(sub_string("aé", B, L, _, S), B-L-S, [0-0-"", 0-1-"a", 0-2-"aé", 1-0-"", 1-1-"é", 2-0-""]).
gives(sub_atom(aaa, B, _, _, aa), B, [0, 1]).
det(sub_atom(hello, _, 2, 0, S), S, lo).
gives((member(W, [murmur, banana, '']), atom_concat(H, H, W)), H, [mur, '']).
det(atom_concat(X, 2, 12), X, '1').
throws(atom_concat(a, _, _), instantiation_error).
throws(sub_atom(abc, -1, _, _, _), domain_error(not_less_than_zero, -1)).
det(atomic_list_concat(L, ',', '1,,b'), L, ['1', '', b]).
throws(atomic_list_concat(_, '', abc), domain_error(non_empty_atom, '')).
throws(atomic_list_concat([a, f(x)], _), type_error(_, f(x))).
det(split_string("/a//b/", "/", "/", L), L, ["a", "b"]).
det(split_string("a, ,b", ",", " ", L), L, ["a", "", "b"]).
det(string_lines("a\nb\n", L), L, ["a", "b"]).
det(msort([a, '[]', 'Z', [], "s", ''], L), L, ["s", [], '', 'Z', '[]', a]).
det(upcase_atom('éßa', X), X, 'ÉßA').
det(atom_number('0x1A', X), X, 26).
fails(atom_number(' 1', _)).
throws(number_codes(_, "1 "), syntax_error(illegal_number)).
throws(atom_chars(_, [a, bc]), type_error(character, bc)).
gives(char_type(C, digit(W)), C-W, ['0'-0, '1'-1, '2'-2, '3'-3, '4'-4, '5'-5, '6'-6, '7'-7, '8'-8, '9'-9]).
det(char_type(X, upper(a)), X, 'A').
det(char_type('٣', decimal(W)), W, 3).
gives(code_type(X, end_of_file), X, [-1]).

det(atom_to_term('p(X, _, Y, X)', T, B), T-B, p(X, _, Y, X)-['X'=X, 'Y'=Y]).
det(term_string(T, "f(X, Y, Y)", [singletons(S)]), T-S, f(X, Y, Y)-['X'=X]).
det(term_string(f(X, 'A'), S, [variable_names(['Who'=X])]), S, "f(Who,'A')").
throws(term_to_atom(_, 'a b'), syntax_error(operator_expected)).
holds((term_to_atom(X, A), term_to_atom(Y, B), A \== B, X \== Y)).
holds((op(200, xfy, of), term_to_atom(of(a, b), 'a of b'), current_op(200, xfy, of))).
throws(op(200, xfx, ','), permission_error(modify, operator, ',')).
throws(set_prolog_flag(bounded, true), permission_error(modify, flag, bounded)).

det(format(atom(A), "~w~t~w~t~w~12|!", [id, qty, eu]), A, 'id  qty   eu!').
det(format(atom(A), "~w~`.t~2D~14|", [total, 123456]), A, 'total.1,234.56').
det(format(atom(A), "~2f ~0f ~e ~16r", [1r3, 2.5, 1234.5, 255]), A, '0.33 2 1.234500e+03 ff').
det(format(atom(A), "~d ~@", [1+2, write(a)]), A, '3 a').
det(format(codes(C, T), "a", []), C-T, [0'a|T]-T).
throws(format(atom(_), "~w ~w", [a]), format(_)).
throws(format(atom(_), "~d", [1.5]), format_argument_type(d, 1.5)).
det(with_output_to(string(S), (write(a), with_output_to(atom(B), write(b)), print('C'))), S-B, "a'C'"-b).
det(with_output_to(atom(A), catch(with_output_to(atom(_), (write(a), throw(x))), x, write(b))), A, b).
det(with_output_to(atom(A), (with_output_to(atom(_), (write(a), fail)) ; write(b))), A, b).
det(with_output_to(atom(A), write_canonical([X, _, X, 1+2])), A, '[A,_,A,+(1,2)]').

//! Names that reach outside in other Prologs. They do not exist here; the list only makes the message better.

const REASONS: &[(&str, &str)] = &[
    ("it runs programs", "shell system process_create process_kill process_wait fork exec popen win_exec"),
    (
        "it reaches files",
        "open close see seen seeing tell told telling read_file_to_string read_file_to_codes \
         read_file_to_terms phrase_from_file csv_read_file csv_write_file delete_file rename_file copy_file \
         exists_file exists_directory access_file size_file time_file make_directory make_directory_path \
         delete_directory directory_files expand_file_name absolute_file_name working_directory chdir \
         tmp_file tmp_file_stream qsave_program protocol",
    ),
    (
        "it reads from a stream",
        "read read_line_to_string read_line_to_codes read_stream_to_codes get_char get_code get_byte \
         get_single_char get get0 peek_char peek_code peek_byte set_input set_stream at_end_of_stream",
    ),
    (
        "it loads code from outside",
        "consult reconsult load_files qcompile make load_foreign_library use_foreign_library \
         open_shared_object pack_install py_call",
    ),
    (
        "it reaches the network",
        "tcp_socket tcp_connect tcp_bind tcp_listen tcp_accept udp_socket udp_send http_open http_get \
         http_post http_server gethostname",
    ),
    ("it reaches the process's environment", "getenv setenv unsetenv environ on_signal alarm sleep"),
    (
        "it starts or reaches other threads",
        "thread_create thread_join thread_signal thread_send_message thread_get_message message_queue_create \
         concurrent concurrent_maplist concurrent_forall first_solution engine_create",
    ),
    (
        "it takes over the system",
        "abort break prolog trace spy at_halt set_prolog_stack redefine_system_predicate",
    ),
];

/// Why no predicate of this name is built in, at any arity. A program may still define one of its own.
pub fn forbidden(name: &str) -> Option<&'static str> {
    let lists = |names: &str| names.split(' ').any(|listed| listed == name);
    REASONS.iter().find(|(_, names)| lists(names)).map(|&(reason, _)| reason)
}

/* A git.exe for wine that runs the host's git, since no registry that we use has Git for Windows.
 *
 * Wine can start a Linux program, but can neither wait for it nor give it a Windows pipe. So this makes Linux's system
 * calls itself, and copies between the two kinds of pipe. Paths on drive Z: become the host's.
 */
#include <windows.h>
#include <direct.h>
#include <string.h>

enum { READ = 0, WRITE = 1, CLOSE = 3, DUP2 = 33, FORK = 57, EXECVE = 59, EXIT = 60, WAIT4 = 61, CHDIR = 80, PIPE2 = 293 };
enum { CLOSE_ON_EXEC = 02000000, INTERRUPTED = -4 };

static int pipes[3][2];

static INT64 call(INT64 number, INT64 first, INT64 second, INT64 third) {
    INT64 result;
    do {
        register INT64 fourth __asm__("r10") = 0;
        __asm__ volatile("syscall" : "=a"(result) : "a"(number), "D"(first), "S"(second), "d"(third), "r"(fourth)
                         : "rcx", "r11", "memory");
    } while (result == INTERRUPTED);
    return result;
}

/* Converts a word to UTF-8, and the path that it is, or that follows its first `=`. */
static char *for_host(const wchar_t *word) {
    int size = WideCharToMultiByte(CP_UTF8, 0, word, -1, NULL, 0, NULL, NULL);
    char *text = malloc(size + sizeof "/dev/null");
    WideCharToMultiByte(CP_UTF8, 0, word, -1, text, size, NULL, NULL);
    char *value = text[0] && text[1] != ':' && strchr(text, '=') ? strchr(text, '=') + 1 : text;
    if (!strcmp(value, "nul")) strcpy(value, "/dev/null");
    if (!_strnicmp(value, "file:///Z:", 10)) memmove(value + 7, value + 10, strlen(value + 10) + 1);
    if (!_strnicmp(value, "Z:\\", 3) || !_strnicmp(value, "Z:/", 3)) {
        memmove(value, value + 2, strlen(value + 2) + 1);
        while ((value = strchr(value, '\\'))) *value = '/';
    }
    return text;
}

static DWORD WINAPI copy_input(void *unused) {
    char data[65536];
    DWORD size;
    while (ReadFile(GetStdHandle(STD_INPUT_HANDLE), data, sizeof data, &size, NULL) && size)
        if (call(WRITE, pipes[0][1], (INT64)data, size) < 0) break;
    return call(CLOSE, pipes[0][1], 0, 0);
}

static DWORD WINAPI copy_output(void *stream) {
    char data[65536];
    INT64 size, from = pipes[(INT64)stream][0];
    HANDLE to = GetStdHandle((INT64)stream == 1 ? STD_OUTPUT_HANDLE : STD_ERROR_HANDLE);
    DWORD written;
    while ((size = call(READ, from, (INT64)data, sizeof data)) > 0 && WriteFile(to, data, size, &written, NULL)) {}
    return call(CLOSE, from, 0, 0);
}

int wmain(int count, wchar_t **words, wchar_t **variables) {
    char **arguments = calloc(count + 1, sizeof *arguments), *environment[256] = {"PATH=/usr/bin:/bin"};
    for (int at = 0; at < count; at++) arguments[at] = at ? for_host(words[at]) : "git";
    for (int kept = 1; *variables && kept < 255; variables++)
        if (!wcsncmp(*variables, L"GIT_", 4) || !wcsncmp(*variables, L"HOME=", 5) || !wcsncmp(*variables, L"XDG_", 4))
            environment[kept++] = for_host(*variables);
    char *folder = for_host(_wgetcwd(NULL, 0));

    for (int stream = 0; stream < 3; stream++) call(PIPE2, (INT64)pipes[stream], CLOSE_ON_EXEC, 0);
    INT64 child = call(FORK, 0, 0, 0);
    if (!child) {
        for (int stream = 0; stream < 3; stream++) call(DUP2, pipes[stream][stream > 0], stream, 0);
        if (!call(CHDIR, (INT64)folder, 0, 0)) call(EXECVE, (INT64)HOST_GIT, (INT64)arguments, (INT64)environment);
        call(EXIT, 127, 0, 0);
    }
    for (int stream = 0; stream < 3; stream++) call(CLOSE, pipes[stream][stream > 0], 0, 0);

    CreateThread(NULL, 0, copy_input, NULL, 0, NULL);
    HANDLE errors = CreateThread(NULL, 0, copy_output, (void *)2, 0, NULL);
    copy_output((void *)1);
    WaitForSingleObject(errors, INFINITE);
    int status = 0;
    call(WAIT4, child, (INT64)&status, 0);
    ExitProcess(status & 127 ? 128 + (status & 127) : status >> 8);
}

/* standard.exe COMMAND: Wine's user is an administrator, and this runs a command as one who is not. */
#include <windows.h>
#include <sddl.h>

int wmain(int count, wchar_t **given)
{
    HANDLE own, restricted;
    SID_AND_ATTRIBUTES administrators = {0};
    STARTUPINFOW start = {sizeof start};
    PROCESS_INFORMATION child;
    DWORD status = 99;
    if (count == 2 && ConvertStringSidToSidW(L"S-1-5-32-544", &administrators.Sid) &&
        OpenProcessToken(GetCurrentProcess(), TOKEN_ALL_ACCESS, &own) &&
        CreateRestrictedToken(own, 0, 1, &administrators, 0, NULL, 0, NULL, &restricted) &&
        CreateProcessAsUserW(restricted, NULL, given[1], NULL, NULL, FALSE, 0, NULL, NULL, &start,
                             &child)) {
        WaitForSingleObject(child.hProcess, INFINITE);
        GetExitCodeProcess(child.hProcess, &status);
    }
    return status;
}

/* path.exe add|remove AllUsers|CurrentUser FOLDER: NSIS's own strings would cut a long PATH. */
#include <windows.h>
#include <stdlib.h>
#include <wchar.h>

int wmain(int count, wchar_t **given)
{
    if (count != 4)
        return 1;
    const wchar_t *folder = given[3];
    size_t length = wcslen(folder);
    BOOL all = !wcscmp(given[2], L"AllUsers");
    const wchar_t *place =
        all ? L"SYSTEM\\CurrentControlSet\\Control\\Session Manager\\Environment" : L"Environment";
    HKEY key;
    if (RegOpenKeyExW(all ? HKEY_LOCAL_MACHINE : HKEY_CURRENT_USER, place, 0,
                      KEY_QUERY_VALUE | KEY_SET_VALUE, &key))
        return 1;
    DWORD type = REG_EXPAND_SZ, bytes = 0;
    LSTATUS absent = RegQueryValueExW(key, L"Path", NULL, &type, NULL, &bytes);
    wchar_t *path = calloc(bytes / sizeof *path + length + 3, sizeof *path);
    if (!path || (absent && absent != ERROR_FILE_NOT_FOUND))
        return 1;
    if (absent)
        type = REG_EXPAND_SZ;
    else if (RegQueryValueExW(key, L"Path", NULL, NULL, (BYTE *)path, &bytes))
        return 1;

    for (wchar_t *entry = path; *entry;) {
        wchar_t *end = entry + wcscspn(entry, L";"), *next = *end ? end + 1 : end;
        if ((size_t)(end - entry) != length || _wcsnicmp(entry, folder, length))
            entry = next;
        else if (!*end && entry > path)
            *--entry = 0;
        else
            wmemmove(entry, next, wcslen(next) + 1);
    }
    if (!wcscmp(given[1], L"add"))
        wcscat(wcscat(path, *path ? L";" : L""), folder);
    if (*path ? RegSetValueExW(key, L"Path", 0, type, (BYTE *)path, (wcslen(path) + 1) * sizeof *path)
              : RegDeleteValueW(key, L"Path"))
        return 1;
    SendMessageTimeoutW(HWND_BROADCAST, WM_SETTINGCHANGE, 0, (LPARAM)L"Environment",
                        SMTO_ABORTIFHUNG, 1000, NULL);
    return 0;
}

/* neurosim.exe opens no console. neurosim.com is the same for a terminal, which prefers .com. */
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

__declspec(dllimport) int Py_Main(int count, wchar_t **arguments);

int wmain(int count, wchar_t **given)
{
    wchar_t *first[] = {given[0], L"-IB", L"-m", L"neurosim"};
    wchar_t **all = calloc(count + 4, sizeof *all);
    if (!all)
        return 1;
    memcpy(all, first, sizeof first);
    memcpy(all + 4, given + 1, (count - 1) * sizeof *all);
    return Py_Main(count + 3, all);
}

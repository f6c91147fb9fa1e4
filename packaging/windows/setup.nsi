; The installer. The build command defines VERSION, WORK, OUT, KILOBYTES and COMPRESSION.
Target amd64-unicode
SetCompressor /SOLID ${COMPRESSION}
ManifestDPIAware true
Name neurosim
OutFile "${OUT}"
BrandingText "neurosim ${VERSION}"
VIProductVersion "${VERSION}.0"
VIAddVersionKey /LANG=0 ProductName neurosim
VIAddVersionKey /LANG=0 FileDescription "neurosim setup"
VIAddVersionKey /LANG=0 FileVersion "${VERSION}"
VIAddVersionKey /LANG=0 LegalCopyright "The neurosim developers"

!define KEY "Software\Microsoft\Windows\CurrentVersion\Uninstall\neurosim"
!define CLASSES "Software\Classes"
!define UNINSTALLER "uninstall-neurosim.exe"

!define MULTIUSER_EXECUTIONLEVEL Highest
!define MULTIUSER_MUI
!define MULTIUSER_NOUNINSTALL
!define MULTIUSER_USE_PROGRAMFILES64
!define MULTIUSER_INSTALLMODE_COMMANDLINE
!define MULTIUSER_INSTALLMODE_FUNCTION KeepGivenFolder
!define MULTIUSER_INSTALLMODE_INSTDIR neurosim
!define MULTIUSER_INSTALLMODE_INSTDIR_REGISTRY_KEY "${KEY}"
!define MULTIUSER_INSTALLMODE_INSTDIR_REGISTRY_VALUENAME InstallLocation
!define MULTIUSER_INSTALLMODE_DEFAULT_REGISTRY_KEY "${KEY}"
!define MULTIUSER_INSTALLMODE_DEFAULT_REGISTRY_VALUENAME InstallLocation
!include MultiUser.nsh
!include MUI2.nsh
!include FileFunc.nsh
!include WinVer.nsh
; MultiUser offers both modes only with Highest, which asks every administrator for elevation.
RequestExecutionLevel user

; Only for the folder page, which adds the last name to a folder picked with Browse.
InstallDir "\neurosim"
Var GivenFolder
Var OnPath

!define MUI_ICON "${WORK}/neurosim.ico"
!define MUI_UNICON "${WORK}/neurosim.ico"
!insertmacro MULTIUSER_PAGE_INSTALLMODE
!insertmacro MUI_PAGE_DIRECTORY
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
; Windows's own language chooses between them.
!insertmacro MUI_LANGUAGE English
!insertmacro MUI_LANGUAGE Italian

LangString Project ${LANG_ENGLISH} "neurosim project"
LangString Project ${LANG_ITALIAN} "Progetto neurosim"
LangString Summary ${LANG_ENGLISH} "Neural-network simulator"
LangString Summary ${LANG_ITALIAN} "Simulatore di reti neurali"
LangString TooOld ${LANG_ENGLISH} "neurosim needs Windows 10 or later."
LangString TooOld ${LANG_ITALIAN} "neurosim richiede Windows 10 o successivo."
LangString Busy ${LANG_ENGLISH} "neurosim is open, or its folder cannot be changed. Close it for every user, and try again."
LangString Busy ${LANG_ITALIAN} "neurosim è aperto, oppure la sua cartella non è modificabile. Chiudilo per tutti gli utenti e riprova."
LangString Denied ${LANG_ENGLISH} "This needs administrator rights."
LangString Denied ${LANG_ITALIAN} "Servono i diritti di amministratore."
LangString Shared ${LANG_ENGLISH} "neurosim is installed for all users. Upgrade that copy, as an administrator?$\n$\nChoose No to install it for you alone."
LangString Shared ${LANG_ITALIAN} "neurosim è installato per tutti gli utenti. Vuoi aggiornare quella copia, come amministratore?$\n$\nScegli No per installarlo solo per te."
LangString Unwritable ${LANG_ENGLISH} "Cannot write to $INSTDIR."
LangString Unwritable ${LANG_ITALIAN} "Impossibile scrivere in $INSTDIR."

!macro Refuse text
  MessageBox MB_OK|MB_ICONSTOP "${text}" /SD IDOK
  SetErrorLevel 2
  Quit
!macroend

; Windows lets nobody write to a running program. Stopping here leaves the old copy whole.
!macro RefuseIfBusy file
  ${If} ${FileExists} "${file}"
    ClearErrors
    FileOpen $9 "${file}" a
    ${If} ${Errors}
      !insertmacro Refuse "$(Busy)"
    ${EndIf}
    FileClose $9
  ${EndIf}
!macroend

!macro RefuseIfRunning folder
  !insertmacro RefuseIfBusy "${folder}\neurosim.exe"
  !insertmacro RefuseIfBusy "${folder}\neurosim.com"
!macroend

Function .onInit
  ${IfNot} ${AtLeastWin10}
    !insertmacro Refuse "$(TooOld)"
  ${EndIf}
  ${If} $INSTDIR != "\neurosim"
    StrCpy $GivenFolder $INSTDIR
  ${EndIf}
  ; MultiUser's own refusal would wait for a click, even in a silent install.
  UserInfo::GetAccountType
  Pop $0
  ${If} $0 != Admin
    ${GetParameters} $1
    ClearErrors
    ${GetOptions} $1 /AllUsers $2
    ${IfNot} ${Errors}
      !insertmacro Refuse "$(Denied)"
    ${EndIf}
    ; A double click must be able to upgrade the lab's copy, which comes first on the PATH.
    ReadRegStr $2 HKLM "${KEY}" InstallLocation
    ${If} $2 != ""
    ${AndIf} "$1$GivenFolder" == ""
    ${AndIf} ${Cmd} `MessageBox MB_YESNO|MB_ICONQUESTION "$(Shared)" /SD IDNO IDYES`
      ExecShell runas $EXEPATH /AllUsers
      Quit
    ${EndIf}
  ${EndIf}
  !insertmacro MULTIUSER_INIT
FunctionEnd

; MultiUser would overwrite the folder given with /D=.
Function KeepGivenFolder
  ${If} $GivenFolder != ""
    StrCpy $INSTDIR $GivenFolder
  ${EndIf}
FunctionEnd

; Sets $0 to 1 if the folder is under Program Files, where only administrators can change anything.
Function IsInProgramFiles
  System::Call 'shlwapi::PathIsPrefixW(w "$PROGRAMFILES64", w d) i .r0'
  System::Call 'shlwapi::PathIsPrefixW(w "$PROGRAMFILES32", w d) i .r1'
  IntOp $0 $0 || $1
FunctionEnd

; A folder made in C:\ inherits every user's right to change it. This gives it those of Program
; Files: all for Administrators and the system, and reading and running for Users.
Function LockFolder
  StrCpy $0 "O:BAD:(A;OICI;FA;;;BA)(A;OICI;FA;;;SY)(A;OICI;0x1200a9;;;BU)"
  System::Call 'advapi32::ConvertStringSecurityDescriptorToSecurityDescriptorW(w r0, i 1, *p .r1, p 0) i .r0'
  ${If} $0 <> 0
    System::Call 'advapi32::GetSecurityDescriptorOwner(p r1, *p .r2, *i)'
    System::Call 'advapi32::GetSecurityDescriptorDacl(p r1, *i, *p .r3, *i)'
    ; The owner and the rights, with nothing inherited from above.
    System::Call 'advapi32::SetNamedSecurityInfoW(w d, i 1, i 0x80000005, p r2, p 0, p r3, p 0)'
    System::Call 'kernel32::LocalFree(p r1)'
  ${EndIf}
FunctionEnd

Section
  !insertmacro RefuseIfRunning $INSTDIR
  CreateDirectory $INSTDIR
  ClearErrors
  GetTempFileName $0 $INSTDIR
  ${If} ${Errors}
    !insertmacro Refuse "$(Unwritable)"
  ${EndIf}
  Delete $0

  ; The old version knows its own files, and leaves the settings.
  ReadRegStr $0 SHCTX "${KEY}" InstallLocation
  ${If} $0 != ""
  ${AndIf} ${FileExists} "$0\${UNINSTALLER}"
    !insertmacro RefuseIfRunning $0
    ExecWait '"$0\${UNINSTALLER}" /S _?=$0'
    Delete "$0\${UNINSTALLER}"
    ${IfNot} ${FileExists} "$INSTDIR\neurosim.ini*"
    ${AndIf} ${FileExists} "$0\neurosim.ini*"
      CopyFiles /SILENT "$0\neurosim.ini*" $INSTDIR
    ${EndIf}
    RMDir $0
  ${EndIf}

  ; A folder that holds other things, such as D:\Programs, keeps its rights; and so does a share.
  StrCpy $OnPath true
  Call IsInProgramFiles
  ${If} $MultiUser.InstallMode == AllUsers
  ${AndIf} $0 = 0
    ; Even with this folder locked, a student might rename one above it, and put another in its place.
    StrCpy $OnPath false
    RMDir $INSTDIR
    ${GetFileName} $INSTDIR $1
    System::Call 'shlwapi::PathIsNetworkPathW(w d) i .r0'
    ${If} $0 = 0
      ${If} $1 == neurosim
      ${OrIfNot} ${FileExists} "$INSTDIR\*.*"
        CreateDirectory $INSTDIR
        Call LockFolder
      ${EndIf}
    ${EndIf}
  ${EndIf}

  SetOutPath $INSTDIR
  ClearErrors
  File /r "${WORK}/neurosim/*"
  File "${WORK}/path.exe"
  WriteUninstaller "$INSTDIR\${UNINSTALLER}"
  ${If} ${Errors}
    !insertmacro Refuse "$(Unwritable)"
  ${EndIf}
  ${If} $EXEDIR != $INSTDIR
  ${AndIf} ${FileExists} "$EXEDIR\neurosim.ini*"
    CopyFiles /SILENT "$EXEDIR\neurosim.ini*" $INSTDIR
  ${EndIf}

  CreateShortcut "$SMPROGRAMS\neurosim.lnk" "$INSTDIR\neurosim.exe" "" "" 0 SW_SHOWNORMAL "" "$(Summary)"
  WriteRegStr SHCTX "${CLASSES}\.neurosim" "" neurosim.project
  WriteRegStr SHCTX "${CLASSES}\neurosim.project" "" "$(Project)"
  WriteRegStr SHCTX "${CLASSES}\neurosim.project\DefaultIcon" "" "$INSTDIR\neurosim.exe,0"
  WriteRegStr SHCTX "${CLASSES}\neurosim.project\shell\open\command" "" '"$INSTDIR\neurosim.exe" "%1"'
  ${RefreshShellIcons}
  ${If} $OnPath == true
    ExecWait '"$INSTDIR\path.exe" add $MultiUser.InstallMode "$INSTDIR"'
  ${EndIf}

  WriteRegStr SHCTX "${KEY}" DisplayName neurosim
  WriteRegStr SHCTX "${KEY}" DisplayVersion "${VERSION}"
  WriteRegStr SHCTX "${KEY}" DisplayIcon "$INSTDIR\neurosim.exe"
  WriteRegStr SHCTX "${KEY}" Publisher "The neurosim developers"
  WriteRegStr SHCTX "${KEY}" InstallLocation $INSTDIR
  WriteRegStr SHCTX "${KEY}" UninstallString '"$INSTDIR\${UNINSTALLER}"'
  WriteRegStr SHCTX "${KEY}" QuietUninstallString '"$INSTDIR\${UNINSTALLER}" /S'
  WriteRegDWORD SHCTX "${KEY}" EstimatedSize ${KILOBYTES}
  WriteRegDWORD SHCTX "${KEY}" NoModify 1
  WriteRegDWORD SHCTX "${KEY}" NoRepair 1
SectionEnd

Function un.onInit
  StrCpy $MultiUser.InstallMode CurrentUser
  ReadRegStr $0 HKLM "${KEY}" InstallLocation
  ${If} $0 == $INSTDIR
    StrCpy $MultiUser.InstallMode AllUsers
    SetShellVarContext all
    UserInfo::GetAccountType
    Pop $0
    ${If} $0 != Admin
      ; It asks for the rights once, and never in a script: both come with arguments.
      ${GetParameters} $1
      ${If} $1 != ""
        !insertmacro Refuse "$(Denied)"
      ${EndIf}
      ExecShell runas "$INSTDIR\${UNINSTALLER}" /AllUsers
      Quit
    ${EndIf}
  ${EndIf}
FunctionEnd

Section Uninstall
  !insertmacro RefuseIfRunning $INSTDIR

  ExecWait '"$INSTDIR\path.exe" remove $MultiUser.InstallMode "$INSTDIR"'
  ; A copy installed later, elsewhere, keeps its entries.
  ReadRegStr $0 SHCTX "${KEY}" InstallLocation
  ${If} $0 == $INSTDIR
    Delete "$SMPROGRAMS\neurosim.lnk"
    DeleteRegKey SHCTX "${CLASSES}\.neurosim"
    DeleteRegKey SHCTX "${CLASSES}\neurosim.project"
    DeleteRegKey SHCTX "${KEY}"
    ${RefreshShellIcons}
  ${EndIf}
  ; File by file, so that whatever else is in the folder stays.
  !include "${WORK}/remove.nsh"
  Delete "$INSTDIR\path.exe"
  Delete "$INSTDIR\${UNINSTALLER}"
  RMDir $INSTDIR
SectionEnd

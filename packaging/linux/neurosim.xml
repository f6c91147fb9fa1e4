<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-neurosim">
    <comment>neurosim project</comment>
    <comment xml:lang="it">Progetto neurosim</comment>
    <icon name="neurosim"/>
    <glob pattern="*.neurosim"/>
  </mime-type>
</mime-info>

<?xml version="1.0" encoding="UTF-8"?>
<kcfg xmlns="http://www.kde.org/standards/kcfg/1.0">
  <kcfgfile name=""/>
  <group name="General">
    <entry name="EarlierImage" type="String"/>
    <entry name="EarlierPlugin" type="String"/>
  </group>
</kcfg>

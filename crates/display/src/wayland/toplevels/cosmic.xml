<?xml version="1.0" encoding="UTF-8"?>
<!-- The messages of version 1 of COSMIC's toplevel info. Only a client that binds its workspaces hears of them. -->
<protocol name="cosmic_toplevel_info_unstable_v1">
  <interface name="zcosmic_toplevel_info_v1" version="1">
    <request name="stop"/>
    <event name="toplevel"><arg name="toplevel" type="new_id" interface="zcosmic_toplevel_handle_v1"/></event>
    <event name="finished"/>
  </interface>
  <interface name="zcosmic_toplevel_handle_v1" version="1">
    <request name="destroy" type="destructor"/>
    <event name="closed"/>
    <event name="done"/>
    <event name="title"><arg name="title" type="string"/></event>
    <event name="app_id"><arg name="app_id" type="string"/></event>
    <event name="output_enter"><arg name="output" type="object" interface="wl_output"/></event>
    <event name="output_leave"><arg name="output" type="object" interface="wl_output"/></event>
    <event name="workspace_enter"><arg name="workspace" type="uint"/></event>
    <event name="workspace_leave"><arg name="workspace" type="uint"/></event>
    <event name="state"><arg name="state" type="array"/></event>
  </interface>
</protocol>

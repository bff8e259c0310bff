<?xml version="1.0" encoding="UTF-8"?>
<!-- The wire format of Hyprland's hyprland-lock-notify-v1. -->
<protocol name="hyprland_lock_notify_v1">
  <interface name="hyprland_lock_notifier_v1" version="1">
    <request name="destroy" type="destructor"/>
    <request name="get_lock_notification">
      <arg name="id" type="new_id" interface="hyprland_lock_notification_v1"/>
    </request>
  </interface>
  <interface name="hyprland_lock_notification_v1" version="1">
    <request name="destroy" type="destructor"/>
    <event name="locked"/>
    <event name="unlocked"/>
  </interface>
</protocol>

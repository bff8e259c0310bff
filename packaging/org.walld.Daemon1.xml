<!DOCTYPE node PUBLIC "-//freedesktop//DTD D-BUS Object Introspection 1.0//EN"
 "http://www.freedesktop.org/standards/dbus/1.0/introspect.dtd">
<node>
  <interface name="org.walld.Daemon1">
    <!--
     Shows a scene, and returns once it has loaded. No outputs means all, here and in every method.
     Options: those of Adjust, span, folder (where a relative path starts), transition, and transition_duration,
     transition_angle, transition_position, transition_easing and transition_wave.
     -->
    <method name="Set">
      <arg name="scene" type="s" direction="in"/>
      <arg name="outputs" type="as" direction="in"/>
      <arg name="options" type="a{sv}" direction="in"/>
    </method>
    <!--
     As Set, for a playlist or a folder. More options: shuffle, every, recursive and per_output.
     -->
    <method name="SetPlaylist">
      <arg name="playlist" type="s" direction="in"/>
      <arg name="outputs" type="as" direction="in"/>
      <arg name="options" type="a{sv}" direction="in"/>
    </method>
    <!--
     As Set, for a random scene of a folder or a playlist, or with an empty name of the library. It takes recursive too.
     -->
    <method name="SetRandom">
      <arg name="folder" type="s" direction="in"/>
      <arg name="outputs" type="as" direction="in"/>
      <arg name="options" type="a{sv}" direction="in"/>
    </method>
    <!--
     Returns to the wallpaper before the last Set, and with each call to an earlier one.
     -->
    <method name="Back">
      <arg name="outputs" type="as" direction="in"/>
    </method>
    <!--
     Changes what is on show. Options: fit, position, zoom, flip, fill, filter, brightness, contrast, saturation, hue,
     blur, and reset, which first forgets the earlier ones.
     -->
    <method name="Adjust">
      <arg name="outputs" type="as" direction="in"/>
      <arg name="options" type="a{sv}" direction="in"/>
    </method>
    <!--
     The most frames a second, from 1 to 1000.
     -->
    <method name="SetFps">
      <arg name="outputs" type="as" direction="in"/>
      <arg name="fps" type="d" direction="in"/>
    </method>
    <!--
     Steps the playlists of these outputs, and returns once their items have loaded.
     -->
    <method name="Next">
      <arg name="outputs" type="as" direction="in"/>
    </method>
    <method name="Previous">
      <arg name="outputs" type="as" direction="in"/>
    </method>
    <!--
     The scenes of the library.
     -->
    <method name="List">
      <arg name="scenes" type="aa{sv}" direction="out"/>
    </method>
    <!--
     The scene is a name, a path or a spec that List gives.
     -->
    <method name="SetFavourite">
      <arg name="scene" type="s" direction="in"/>
      <arg name="favourite" type="b" direction="in"/>
    </method>
    <!--
     Those of the config, and those that SavePlaylist has stored.
     -->
    <method name="ListPlaylists">
      <arg name="playlists" type="aa{sv}" direction="out"/>
    </method>
    <!--
     Stores a playlist with the state, in place of any of that name. Options: every and shuffle.
     -->
    <method name="SavePlaylist">
      <arg name="name" type="s" direction="in"/>
      <arg name="items" type="as" direction="in"/>
      <arg name="options" type="a{sv}" direction="in"/>
    </method>
    <!--
     An output that plays the playlist keeps its current item.
     -->
    <method name="DeletePlaylist">
      <arg name="name" type="s" direction="in"/>
    </method>
    <!--
     The user's folders of the library, the drop folder first.
     -->
    <method name="ListFolders">
      <arg name="folders" type="aa{sv}" direction="out"/>
    </method>
    <!--
     Keeps the scenes of the folder at an absolute path in the library.
     -->
    <method name="AddFolder">
      <arg name="path" type="s" direction="in"/>
    </method>
    <!--
     Undoes AddFolder. No file is touched.
     -->
    <method name="RemoveFolder">
      <arg name="path" type="s" direction="in"/>
    </method>
    <method name="Pause">
      <arg name="outputs" type="as" direction="in"/>
      <arg name="reason" type="s" direction="in"/>
    </method>
    <!--
     Lifts the pause or stop that has this reason, and no other.
     -->
    <method name="Resume">
      <arg name="outputs" type="as" direction="in"/>
      <arg name="reason" type="s" direction="in"/>
    </method>
    <method name="Toggle">
      <arg name="outputs" type="as" direction="in"/>
      <arg name="reason" type="s" direction="in"/>
    </method>
    <!--
     Pauses at once, keeps the picture, and frees the memory.
     -->
    <method name="Stop">
      <arg name="outputs" type="as" direction="in"/>
      <arg name="reason" type="s" direction="in"/>
    </method>
    <method name="SetSpeed">
      <arg name="outputs" type="as" direction="in"/>
      <arg name="speed" type="d" direction="in"/>
      <arg name="relative" type="b" direction="in"/>
    </method>
    <!--
     From 0 to 100, for all outputs. It lifts a mute, unless it is a step down.
     -->
    <method name="SetVolume">
      <arg name="volume" type="i" direction="in"/>
      <arg name="relative" type="b" direction="in"/>
    </method>
    <method name="SetMuted">
      <arg name="muted" type="b" direction="in"/>
    </method>
    <!--
     The user properties of a scene, on show or not. With no scene, those of what the outputs show.
     -->
    <method name="ListProperties">
      <arg name="outputs" type="as" direction="in"/>
      <arg name="scene" type="s" direction="in"/>
      <arg name="properties" type="aa{sv}" direction="out"/>
    </method>
    <method name="SetProperty">
      <arg name="outputs" type="as" direction="in"/>
      <arg name="key" type="s" direction="in"/>
      <arg name="value" type="v" direction="in"/>
    </method>
    <!--
     Moves a slider by this amount, or a combo by this many options.
     -->
    <method name="StepProperty">
      <arg name="outputs" type="as" direction="in"/>
      <arg name="key" type="s" direction="in"/>
      <arg name="amount" type="d" direction="in"/>
    </method>
    <!--
     Forgets the chosen value of a property, or with an empty key those of all.
     -->
    <method name="ResetProperty">
      <arg name="outputs" type="as" direction="in"/>
      <arg name="key" type="s" direction="in"/>
    </method>
    <method name="ListAnimations">
      <arg name="outputs" type="as" direction="in"/>
      <arg name="animations" type="aa{sv}" direction="out"/>
    </method>
    <!--
     The action is play, pause, stop, seek or rate. Only the last two read the value.
     -->
    <method name="Animate">
      <arg name="outputs" type="as" direction="in"/>
      <arg name="name" type="s" direction="in"/>
      <arg name="action" type="s" direction="in"/>
      <arg name="value" type="d" direction="in"/>
    </method>
    <!--
     Saves the wallpaper of the first of the outputs at an absolute path.
     -->
    <method name="Screenshot">
      <arg name="outputs" type="as" direction="in"/>
      <arg name="path" type="s" direction="in"/>
    </method>
    <!--
     The latest lines that scripts have printed, with the errors and hints among them.
     -->
    <method name="Log">
      <arg name="entries" type="aa{sv}" direction="out"/>
    </method>
    <!--
     Reads the config, the library and the scenes on show again.
     -->
    <method name="Reload">
    </method>
    <!--
     Forgets what was chosen, and goes back to the config.
     -->
    <method name="Reset">
      <arg name="outputs" type="as" direction="in"/>
    </method>
    <method name="Quit">
    </method>
    <signal name="SceneChanged">
      <arg name="output" type="s"/>
      <arg name="scene" type="s"/>
    </signal>
    <signal name="LibraryChanged">
    </signal>
    <!--
     ListPlaylists or ListFolders would give another answer.
     -->
    <signal name="CollectionChanged">
    </signal>
    <!--
     ListProperties would give another answer for a scene on show.
     -->
    <signal name="UserPropertiesChanged">
    </signal>
    <!--
     The event has name, frame, animation and, unless it is on the scene itself, object.
     -->
    <signal name="TimelineEvent">
      <arg name="scene" type="s"/>
      <arg name="outputs" type="as"/>
      <arg name="event" type="a{sv}"/>
    </signal>
    <!--
     A new entry of Log.
     -->
    <signal name="Logged">
      <arg name="entry" type="a{sv}"/>
    </signal>
    <!--
     A config, scene or script could not be used.
     -->
    <signal name="Problem">
      <arg name="message" type="s"/>
    </signal>
    <!--
     Signals a change in anything but the times and the frame counts.
     -->
    <property name="Status" type="a{sv}" access="read"/>
    <property name="Version" type="s" access="read">
      <annotation name="org.freedesktop.DBus.Property.EmitsChangedSignal" value="const"/>
    </property>
  </interface>
</node>

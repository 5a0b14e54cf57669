<!-- A quadruped of 12 kg with shins of 150 g. It stands at this height with its hips at ∓0.723 and its knees at ±1.445,
     front and rear. Diagonal legs are two apart. -->
<mujoco model="quadruped">
  <compiler angle="radian"/>
  <default>
    <joint axis="0 -1 0"/>
    <position kp="25" kv="0.5" forcerange="-30 30"/>
    <default class="hip"><geom type="sphere" size="0.04" mass="0.6"/></default>
    <default class="thigh"><geom type="capsule" fromto="0 0 0 0 0 -0.2" size="0.02" mass="0.9"/></default>
    <default class="shin"><geom type="capsule" fromto="0 0 0 0 0 -0.2" size="0.02" mass="0.15"/></default>
  </default>
  <worldbody>
    <geom name="floor" type="plane" size="50 50 1"/>
    <body name="torso" pos="0 0 0.32">
      <freejoint/>
      <geom type="box" size="0.25 0.06 0.05" mass="5.4"/>
      <body name="front_right_hip" pos="0.24 -0.13 0">
        <joint name="front_right_abduction" axis="1 0 0" range="-0.8 0.8"/>
        <geom class="hip"/>
        <body name="front_right_thigh">
          <joint name="front_right_hip" range="-2 2"/>
          <geom class="thigh"/>
          <body name="front_right_shin" pos="0 0 -0.2">
            <joint name="front_right_knee" range="-2.7 2.7"/>
            <geom class="shin"/>
          </body>
        </body>
      </body>
      <body name="front_left_hip" pos="0.24 0.13 0">
        <joint name="front_left_abduction" axis="1 0 0" range="-0.8 0.8"/>
        <geom class="hip"/>
        <body name="front_left_thigh">
          <joint name="front_left_hip" range="-2 2"/>
          <geom class="thigh"/>
          <body name="front_left_shin" pos="0 0 -0.2">
            <joint name="front_left_knee" range="-2.7 2.7"/>
            <geom class="shin"/>
          </body>
        </body>
      </body>
      <body name="rear_left_hip" pos="-0.24 0.13 0">
        <joint name="rear_left_abduction" axis="1 0 0" range="-0.8 0.8"/>
        <geom class="hip"/>
        <body name="rear_left_thigh">
          <joint name="rear_left_hip" range="-2 2"/>
          <geom class="thigh"/>
          <body name="rear_left_shin" pos="0 0 -0.2">
            <joint name="rear_left_knee" range="-2.7 2.7"/>
            <geom class="shin"/>
          </body>
        </body>
      </body>
      <body name="rear_right_hip" pos="-0.24 -0.13 0">
        <joint name="rear_right_abduction" axis="1 0 0" range="-0.8 0.8"/>
        <geom class="hip"/>
        <body name="rear_right_thigh">
          <joint name="rear_right_hip" range="-2 2"/>
          <geom class="thigh"/>
          <body name="rear_right_shin" pos="0 0 -0.2">
            <joint name="rear_right_knee" range="-2.7 2.7"/>
            <geom class="shin"/>
          </body>
        </body>
      </body>
    </body>
  </worldbody>
  <actuator>
    <position name="front_right_abduction" joint="front_right_abduction"/>
    <position name="front_right_hip" joint="front_right_hip"/>
    <position name="front_right_knee" joint="front_right_knee"/>
    <position name="front_left_abduction" joint="front_left_abduction"/>
    <position name="front_left_hip" joint="front_left_hip"/>
    <position name="front_left_knee" joint="front_left_knee"/>
    <position name="rear_left_abduction" joint="rear_left_abduction"/>
    <position name="rear_left_hip" joint="rear_left_hip"/>
    <position name="rear_left_knee" joint="rear_left_knee"/>
    <position name="rear_right_abduction" joint="rear_right_abduction"/>
    <position name="rear_right_hip" joint="rear_right_hip"/>
    <position name="rear_right_knee" joint="rear_right_knee"/>
  </actuator>
</mujoco>
